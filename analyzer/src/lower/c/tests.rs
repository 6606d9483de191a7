use insta::assert_snapshot;

use super::{CCache, CCode};
use crate::index::testing;
use crate::ir::print;
use crate::syntax::c::CSources;

/// The function `f`, unless it is not understood.
fn try_lowered(source: &str) -> Option<String> {
    let program = testing::program("");
    let (files, symbols) = (&program.files, &program.symbols);
    let mut sources = CSources::default();
    sources.add(files.add(None, source.into()), source, symbols);
    let name = symbols.intern("f");
    let definition = sources.definition(name, None).unwrap();
    let body = super::lower(CCode { sources: &sources, files, symbols }, &CCache::default(), name, definition)?;
    Some(print::body(&program, &body))
}

fn lowered(source: &str) -> String {
    try_lowered(source).expect("the function is not understood")
}

#[test]
fn fields_pointers_and_calls() {
    assert_snapshot!(lowered("void f(struct s *s, char **out) {\n free(*out);\n *out = (char *)s->text;\n}"), @r"
    c f(r0, r1) {
      bb0:
        r2 = declare r0                          // line 1
        r3 = declare r1
        r4 = load.peek r3                        // line 2
        r5 = declare.temp r4
        r6 = *r5
        r7 = load.peek r6
        r8 = call extern free(r7)
        goto bb1
      bb1:
        r9 = load.peek r2                        // line 3
        r10 = declare.temp r9
        r11 = *r10
        r12 = r11.text
        r13 = load.peek r12
        r14 = load.peek r3
        r15 = declare.temp r14
        r16 = *r15
        store r16 <- r13
        goto bb2
      bb2:
        r18 = const ()
        return r18
    }
    ");
}

#[test]
fn the_right_side_of_and_may_not_run() {
    assert_snapshot!(lowered("int f(char *p) { return p && g(); }"), @r"
    c f(r0) {
      bb0:
        r1 = declare r0                          // line 1
        r2 = load.peek r1
        r3 = const 0
        r4 = const 0
        r5 = ne r2, r4
        if r5 then bb1 else bb2
      bb1:
        r6 = call extern g()
        r3 = ne r6, r4
        goto bb2
      bb2:
        return r3
    }
    ");
}

#[test]
fn continue_runs_the_update_of_a_for() {
    assert_snapshot!(lowered("void f(int n) { for (; n; step()) { continue; never(); } }"), @r"
    c f(r0) {
      bb0:
        r1 = declare r0                          // line 1
        goto bb1
      bb1 (loop):
        r2 = load.peek r1
        if r2 then bb2 else bb6
      bb2:
        goto bb4
      bb4:
        r4 = call extern step()
        goto bb5
      bb5:
        goto bb1
      bb6:
        r5 = const ()
        return r5
    }
    ");
}

#[test]
fn cases_fall_through() {
    assert_snapshot!(lowered("enum { A = 4, B }; void f(int n) { switch (n) { case B: b(); default: rest(); } }"), @r"
    c f(r0) {
      bb0:
        r1 = declare r0                          // line 1
        r2 = load.peek r1
        r3 = const 5
        r4 = ne r2, r3
        if r4 then bb1 else bb2
      bb1:
        goto bb3
      bb2:
        r5 = call extern b()
        goto bb3
      bb3:
        r6 = call extern rest()
        goto bb4
      bb4:
        r7 = const ()
        return r7
    }
    ");
}

#[test]
fn goto_may_jump_either_way() {
    assert_snapshot!(lowered("void f() { again: if (g()) goto out; goto again; out: end(); }"), @r"
    c f() {
      bb0:
        goto bb1
      bb1 (loop):
        r1 = call extern g()                     // line 1
        if r1 then bb2 else bb4
      bb2:
        goto bb5
      bb4:
        goto bb1
      bb5:
        r3 = call extern end()
        goto bb6
      bb6:
        r4 = const ()
        return r4
    }
    ");
}

/// Each case is a source, and an operation that its `f` must have.
#[test]
fn names_and_constants() {
    for (source, expected) in [
        ("int f() { return 010; }", "const 8"),
        ("char *f() { return NULL; }", "const 0"),
        ("int f() { return EINVAL; }", "const EINVAL"),
        ("int f() { return total; }", "const global"),
        ("#define END(p) free(p)\nvoid f(char *p) { END(p); }", "call extern free(r2)"),
        ("void f() {\n#if 0\n a();\n#else\n b();\n#endif\n}", "r0 = call extern b()"),
        ("void f(void (*end)(void *)) { end(0); }", "call r1(r2)"),
        ("char *f() { static char text[8]; return text; }", "const text"),
        ("void f() { char text[8]; g(text); }", "&raw mut r1"),
        ("void f(char *p) { struct s s = { .text = p }; }", "tuple {text: r2}"),
        ("void f(char *p) { struct s s = { p }; }", "call <unseen>(r2)"),
    ] {
        let text = lowered(source);
        assert!(text.contains(expected), "{source}\n{text}");
    }
}

#[test]
fn a_function_is_understood_whole_or_not_at_all() {
    for source in [
        "void f(char *format, ...) {}",
        "void f(char *p) { free(p) }",
        "void f(char *p) { asm(\"nop\"); }",
        "void f(char *p) { break; }",
        "void f(char *p) { FOR_EACH(item, p) { free(item); } }",
    ] {
        assert_eq!(try_lowered(source), None, "{source}");
    }
}

const CLEANUPS: &str = "void end(void *cell) {} void close(void *cell) {} void pass(void *cell) { other(cell); }\n";

/// The calls of `f`, in the order of its blocks. `end` and `close` are the cleanups, and `?` is unseen code.
#[track_caller]
fn check_calls(cases: &[(&str, &str)]) {
    let macros = "#define END __attribute__((cleanup(end)))\n#define CLOSE __attribute__((cleanup(close)))\n";
    for (body, expected) in cases {
        let text = lowered(&format!("{macros}{CLEANUPS}int f(int n) {{\n{body}\n}}")).replace("<unseen>", "extern ?");
        let calls: Vec<_> =
            text.lines().filter_map(|line| line.split_once("call extern ")?.1.split('(').next()).collect();
        assert_eq!(calls.join(" "), *expected, "{body}\n{text}");
    }
}

#[test]
fn a_cleanup_gets_the_address_after_the_result_is_known() {
    assert_snapshot!(lowered("int f(int n) { [[gnu::cleanup(end)]] int m = n; return m; } void end(int *m) {}"), @r"
    c f(r0) {
      bb0:
        r1 = declare r0                          // line 1
        r2 = load.peek r1
        r3 = declare r2
        goto bb1
      bb1:
        r4 = load.peek r3
        r5 = &raw mut r3
        r6 = call extern end(r5)
        return r4
    }
    ");
}

#[test]
fn spellings_of_a_cleanup() {
    check_calls(&[
        ("__attribute__((cleanup(end))) char *p = 0;", "end"),
        ("char __attribute((__cleanup__(end))) *p = 0;", "end"),
        ("char *__attribute__((unused, cleanup(end))) p = 0;", "end"),
        ("char *p __attribute__((unused)) __attribute__((cleanup(end)));", "end"),
        ("char *p [[maybe_unused, __gnu__::__cleanup__(end)]] = 0;", "end"),
        ("END char *p, *q;", "end end"),
        ("char *END p, *q, CLOSE *r, *s END = 0;", "end close end"),
        ("g_autofree char *p = 0;", "g_free"),
        ("g_autoptr(GFile) p = 0;", "?"),
        ("AUTO_CLOSE unsigned fd = 0;", "?"),
        ("END CLOSE int fd;", "?"),
        ("[[gnu::cleanup(other)]] int fd;", "?"),
        ("[[gnu::cleanup(pass)]] int fd;", "?"),
        ("__attribute__((unused)) const struct s *const p = 0; unsigned long m; register size_t k;", ""),
    ]);
}

#[test]
fn every_way_out_of_a_scope_runs_its_cleanups() {
    check_calls(&[
        ("END int x; CLOSE int y; a();", "a close end"),
        ("{ END int x; a(); } b();", "a end b"),
        ("if (n) return a(); END int x; if (n) return b(); c();", "a b end c end"),
        ("END int x; while (n) { CLOSE int y; a(); break; } b();", "a close b end"),
        ("for (END int x = 0; n; b()) { CLOSE int y; a(); continue; } c();", "a close b end c"),
        ("for (END int x = 0;;) break; c();", "end c"),
        ("switch (n) { case 1: { END int x; break; } default: a(); } b();", "end a b"),
        ("switch (n) { default: a(); END int x; b(); break; } c();", "a b end c"),
        ("while (n) { END int x; switch (n) { default: continue; } a(); }", "end"),
        ("END int x; { CLOSE int y; goto out; } out: a();", "close a end"),
        ("again: a(); END int x; goto again;", "a end"),
        ("END int x; again: a(); goto again;", "a"),
    ]);
}

#[test]
fn a_header_for_other_compilers_hides_no_cleanup() {
    let header = "#ifndef __GNUC__\n#define __attribute__(x)\n#define END\n#else\n#define END __attribute__((cleanup(end)))\n#endif";
    assert!(lowered(&format!("{header}\n{CLEANUPS}void f() {{ END int x; }}")).contains("call extern end("));
}

#[test]
fn a_macro_that_may_be_a_cleanup_is_never_passed_over() {
    for declaration in [
        "_cleanup_free_ char *q = p;",
        "_cleanup_(freep) char *q = p;",
        "_cleanup_free_ Text *q = p;",
        "AUTO struct text *q = p;",
        "char *q AUTO = p;",
        "char *AUTO q = p;",
        "char *q AUTO(freep) = p;",
        "Text AUTO *q = p;",
        "g_auto(GStrv) q = p;",
        "__attribute__((cleanup(freep))) g(p);",
    ] {
        let text = try_lowered(&format!("void f(char *p) {{ {declaration} }}"));
        assert!(text.is_none_or(|text| text.contains("call <unseen>(")), "{declaration}");
    }
}

/// Each case is the rest of the sources, for a function that has `x->n++` with `x` a `struct s *`.
#[track_caller]
fn check_count(is_retained: bool, cases: &[&str]) {
    for rest in cases {
        let text = lowered(&format!("{rest}\nvoid f(struct s *x) {{ x->n++; }}"));
        assert_eq!(text.contains("retain"), is_retained, "{rest}");
    }
}

#[test]
fn a_count_is_marked_before_it_is_read() {
    assert_snapshot!(lowered("void f(struct s *x) { if (--x->n == 0) free(x); }"), @r"
    c f(r0) {
      bb0:
        r1 = declare r0                          // line 1
        r3 = load.peek r1
        r4 = declare.temp r3
        r5 = *r4
        r6 = r5.n
        release r3 by r6
        r7 = const 1
        r8 = load.peek r6
        r9 = sub r8, r7
        store r6 <- r9
        r11 = const 0
        r12 = eq r9, r11
        if r12 then bb1 else bb3
      bb1:
        r13 = load.peek r1
        r14 = call extern free(r13)
        goto bb2
      bb2:
        r2 = r15
        goto bb3
      bb3:
        r16 = const ()
        return r16
    }
    ");
}

#[test]
fn a_field_whose_fall_guards_the_free_is_a_count() {
    check_count(
        true,
        &[
            "void g(struct s *x) { if (--x->n == 0) free(x); }",
            "void g(struct s *x) { if (!x || x->n-- > 1) return; free(x); }",
            "void g(struct s *x) { x->n -= 1; if (x->n) goto out; free(x); out: ; }",
            "void g(struct s *x) { x->n = x->n - 1; if (!(*x).n) free(x); }",
            "void g(struct s *x) { int left = x->n - 1; x->n = left; if (!left) free(x); }",
            "void g(struct s *x) { if (x->n > 1) { x->n--; return; } free(x); }",
            "void g(struct s *x) { int last = 0; if (--x->n == 0) { a(); last = 1; } b(); if (last) free(x); }",
            "void g(struct s *x) { if (__builtin_expect(--x->n == 0 && x->is_heap, 0)) free(x); }",
            "void g(struct s *x) { if (atomic_fetch_add(&x->n, -1) == 1) free(x); }",
            "void g(struct s *x) { if (g_atomic_int_dec_and_test(&x->n)) g_free(x); }",
            "void g(struct s *x) { int left; DOWN_REF(&x->n, &left); if (left > 0) return; free(x); }",
            "void g(struct s *x) { while (x) { struct s *up = x->up; if (--x->n == 0) free(x); x = up; } }",
            "void g(struct s *x) { if (--x->n == 0) x->class->destroy(x->class, x); }",
            "void g(struct s *x) { if (--x->n == 0) x->callback(x); }",
            "int last(struct s *x) { if (--x->n) return 0; return 1; } void g(struct s *x) { if (last(x)) free(x); }",
            "int less(struct r *r, int by) { return r->v -= by; } int last(struct r *r) { return !less(r, 1); }
             void g(struct s *x) { if (last(&x->n)) free(x); }",
            "void g(struct s *x) { if (--x->n == 0) free((char *)x - 8); }",
            "void g(void *p) { struct s *x; x = p; if (--x->n == 0) free(p); }",
            "void g(void *p) { if (--((struct s *)p)->n == 0) free(p); }",
            "void g(struct h *h) { if (--h->inner->n == 0) free(h->inner); }",
            "typedef struct s { int n; } S, *Ref; void g(Ref x) { if (--x->n == 0) free(x); } void h(S *x) { free(x); }",
            "#define N(x) ((x)->n)\n#define PUT(x) if (!--N(x)) free(x)\nvoid g(struct s *x) { PUT(x); }",
            "void end(int a, struct s *x) { free(x); } void g(struct s *x) { if (--x->n == 0) end(0, x); }",
            "int last(struct s *x) { return --x->n == 0; } void g(struct s *x) { if (last(x)) free(x); }",
            "int last(int *n) { return --*n == 0; } void g(struct s *x) { if (last(&x->n)) free(x); }",
        ],
    );
}

#[test]
fn any_other_field_is_a_number() {
    check_count(
        false,
        &[
            "void g(struct s *x) { free(x); }",
            "struct s *g() { return calloc(1, sizeof(struct s)); }",
            "int g(struct s *x) { return x->n; }",
            "void g(struct s *x) { x->n--; free(x); }",
            "void g(struct t *y) { if (--y->n == 0) free(y); } void h(struct s *x) { x->n--; }",
            "char *pop(struct s *x) { return x->all[--x->n]; } void g(struct s *x) { if (!pop(x)) free(x); }",
            "int pop(struct s *x) { if (!x->n) return -1; x->n--; return 0; } void g(struct s *x) { if (pop(x)) free(x); }",
            "void g(struct s *x) { if (--x->n < 0) report(x, 1); }",
            "void g(struct s *x) { x->n--; if (check(x, x->n)) free(x); }",
            "void g(struct s *x) { if (x->n == 0) free(x); } void h(struct s *x) { x->n--; }",
            "void g(struct s *x) { while (x->n > 0) free(x->all[--x->n]); free(x); }",
            "void g(struct s *x) { if (--x->n == 0) free(x->all); }",
            "void g(struct s *x, struct s *y) { if (--x->n == 0) free(y); }",
            "void g(struct s *x) { x->n--; if (x->is_done) free(x); }",
            "void g(struct s *x, int size) { x->n -= size; if (!x->n) free(x); }",
            "void g(struct s *x) { if (--x->n == 0) pthread_cond_signal(&x->idle); }",
            "void g(struct s *x) { if (pthread_mutex_trylock(&x->n) == 0) free(x); }",
            "void idle(struct s *x) { x->m = 1; idle(x); } void g(struct s *x) { if (--x->n == 0) idle(x); }",
            "void g(struct t *y) { if (--y->n == 0) free(y); } void h(struct s *x) { free(x); }",
            "void g(struct s *x, ...) { if (x) x->n--; } void h(struct s *x) { free(x); }",
        ],
    );
}

#[test]
fn long_and_recursive_functions_are_surveyed_to_the_end() {
    let recursive = format!("int last(int *n) {{ return {}0; }}", "last(n) + ".repeat(1_000));
    let long =
        format!("void g(struct s *x) {{ {} free(x); }}", "if (--x->n) a(x, 1); if (last(&x->n)) b();".repeat(500));
    check_count(false, &[&format!("{recursive} {long}")]);
}

#[test]
fn a_field_may_be_a_count_when_the_code_that_would_tell_is_unread() {
    check_count(
        true,
        &[
            "",
            "void g(struct s *x) { asm(\"\"); if (--x->n == 0) end(x); } void end(struct s *x) { free(x); }",
            "void g(struct base *y) { if (--y->n == 0) free(y); }",
        ],
    );
}
