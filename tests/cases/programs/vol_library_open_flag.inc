// The caller, which only rustc sees.
fn main() {
    for mut calls in 0..256 { let port = Port::closed(); for _ in 0..4 { match calls % 4 { 0 => drop(port.open(c"/dev/null")), 1 => drop(port.open(c"")), 2 => drop(port.write(c"x")), _ => port.close() } calls /= 4; } }
}
