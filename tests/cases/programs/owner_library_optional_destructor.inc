// The caller, which only rustc sees.
fn main() {
    for mut calls in 0..81 { let mut it = Parameter::unbound(); for _ in 0..4 { match calls % 3 { 0 => it.bind_empty(), 1 => it.bind_copy(c"x"), _ => it = it.clone() } calls /= 3; } }
}
