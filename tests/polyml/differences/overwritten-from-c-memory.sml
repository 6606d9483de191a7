(* In Poly/ML a stored address outlives being overwritten from C's memory. *)
a := new (); setFinal free (!a);
b := address (!a);
assign voidStar (!b) (deref (cells ()));
release [a];
release [b];
