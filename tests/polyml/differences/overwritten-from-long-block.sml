(* In Poly/ML a stored address outlives being overwritten from beyond a block's twentieth word. *)
a := new (); setFinal free (!a);
b := address (!a);
assign voidStar (!b) (offset 20 voidStar (alloc 21 voidStar));
release [a];
release [b];
