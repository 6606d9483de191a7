// The caller, which only rustc sees.
fn main() {
    println!("{}", Query::on("users").filter(c"age", 30).filter(c"id", 2).sql());
}
