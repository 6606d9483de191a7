fn main() {
    Line::new(c"hello").print();
}
