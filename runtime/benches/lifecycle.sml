(* Poly/ML's side of lifecycle.rs. *)
open CInterface;
val sym = get_sym "libc.so.6";
val free = sym "free" and malloc = call1 (sym "malloc") LONG POINTER;

fun owning () = setFinal free (malloc 16);
fun empty () = let val v = alloc 1 voidStar in assign voidStar v null; setFinal free v end;

fun repeat 0 _ = () | repeat n step = (step (); repeat (n - 1) step);

(* Only a full collection runs finalisers, so one ends each batch. *)
fun nanoseconds step count batch =
    let
        val timer = Timer.startCPUTimer ()
        val () = repeat (count div batch) (fn () => (repeat batch step; PolyML.fullGC ()))
        val {usr, sys} = Timer.checkCPUTimer timer
    in
        Time.toReal (Time.+ (usr, sys)) * 1e9 / real count
    end;

(* Prints the best round, at whichever batch size suits Poly/ML best. *)
fun report step count rounds =
    let
        fun times batch = List.tabulate (rounds, fn _ => nanoseconds step count batch)
        val all = List.concat (map times [count div 200, count div 20, count])
    in
        print (Real.fmt (StringCvt.FIX (SOME 1)) (foldl Real.min Real.posInf all))
    end;
