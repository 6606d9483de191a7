open CInterface;
val sym = get_sym "./libprobe.so";
val free = sym "probe_free" and otherFree = sym "probe_other_free";
val new = call0 (sym "probe_new") () POINTER;
val cells = call0 (sym "probe_cells") () POINTER;
fun unary name = call1 (sym name) POINTER VOID;
val use' = unary "probe_use" and peek = unary "probe_peek" and out = unary "probe_out"
and dup = unary "probe_dup" and renew = unary "probe_renew" and clear = unary "probe_clear"
and advance = unary "probe_advance" and freeNow = unary "probe_free";
val mark = call0 (sym "probe_mark") () VOID;
(* Three roots, so that a scenario says exactly when a volatile stops being reachable. *)
val a = ref null and b = ref null and c = ref null;
fun release roots = (List.app (fn root => root := null) roots; PolyML.fullGC (); mark ());
