//! `adopt` gives a reference away and drops it too. The constructors are right, and get no finding.
use std::ffi::c_void;
use std::ptr::NonNull;

unsafe extern "C" {
    fn node_new() -> *mut c_void;
    fn node_ref(node: *mut c_void) -> *mut c_void;
    fn node_unref(node: *mut c_void);
    fn node_child(node: *mut c_void) -> *mut c_void;
    fn node_adopt(node: *mut c_void, child: *mut c_void);
}

pub struct Node(NonNull<c_void>);

impl Drop for Node {
    fn drop(&mut self) {
        unsafe { node_unref(self.0.as_ptr()) }
    }
}

impl Node {
    unsafe fn from_owned(raw: *mut c_void) -> Option<Self> {
        NonNull::new(raw).map(|raw| Node(raw))
    }

    pub fn new() -> Self {
        unsafe { Self::from_owned(node_new()) }.unwrap()
    }

    pub fn child(&self) -> Option<Self> {
        unsafe { Self::from_owned(node_ref(node_child(self.0.as_ptr()))) }
    }

    pub fn adopt(&mut self, child: Node) {
        unsafe { node_adopt(self.0.as_ptr(), child.0.as_ptr()) }; //~ double-finalise
    }
}

pub struct Children<'a>(&'a Node);

impl Iterator for Children<'_> {
    type Item = Node;

    fn next(&mut self) -> Option<Node> {
        self.0.child()
    }
}

fn main() {
    Node::new().adopt(Node::new());
}
