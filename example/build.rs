fn main() {
    println!("cargo::rerun-if-changed=src/text.c");
    cc::Build::new().file("src/text.c").compile("text");
}
