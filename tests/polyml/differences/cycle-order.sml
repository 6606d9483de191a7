(* Poly/ML finalises a cycle together with the newer entry that held it. cvol waits for `collect`. *)
a := alloc 2 voidStar; assign voidStar (!a) (new ()); setFinal free (!a);
assign voidStar (offset 1 voidStar (!a)) (address (!a));
b := alloc 2 voidStar; assign voidStar (!b) (new ()); setFinal free (!b);
assign voidStar (offset 1 voidStar (!b)) (address (!a));
release [a];
release [b];
