// Records each block's size in front of it, and aborts when a release does not match.
struct CheckingAllocator;

#[global_allocator]
static ALLOCATOR: CheckingAllocator = CheckingAllocator;

const STAMP: usize = 0x5eed_b10c_0000_0000;

fn with_header(layout: std::alloc::Layout) -> (std::alloc::Layout, usize) {
    let header = layout.align().max(16);
    (std::alloc::Layout::from_size_align(layout.size() + header, header).unwrap(), header)
}

unsafe impl std::alloc::GlobalAlloc for CheckingAllocator {
    unsafe fn alloc(&self, layout: std::alloc::Layout) -> *mut u8 {
        let (whole, header) = with_header(layout);
        unsafe {
            let base = std::alloc::System.alloc(whole);
            if base.is_null() {
                return base;
            }
            let block = base.add(header);
            block.cast::<usize>().sub(1).write(STAMP ^ layout.size());
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: std::alloc::Layout) {
        let (whole, header) = with_header(layout);
        unsafe {
            if block.cast::<usize>().sub(1).read() != STAMP ^ layout.size() {
                eprintln!("checking allocator: mismatched release");
                std::process::abort();
            }
            std::alloc::System.dealloc(block.sub(header), whole);
        }
    }
}
