//! The operations that the models are written in. `models/core.rs` declares them, and says what each does.

macro_rules! intrinsics {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Intrinsic { $($variant),* }

        impl Intrinsic {
            pub(crate) const ALL: &[(Intrinsic, &str)] = &[$((Intrinsic::$variant, $name)),*];
        }
    };
}

intrinsics! {
    Abort "abort" Any "any" Unseen "unseen" UnseenEach "unseen_each" Allocate "allocate" Storage "storage"
    Deallocate "deallocate" DropBlock "drop_block" Shared "shared" Read "read" Duplicate "duplicate" Write "write"
    Exchange "exchange" DropInPlace "drop_in_place" Touch "touch" CopyBytes "copy_bytes" EmptyLike "empty_like"
    Offset "offset" Count "count" ClonesByCopy "clones_by_copy" IsOwnType "is_own_type" CoerceLike "coerce_like"
    Exactly "exactly" Step "step" IsFullRange "is_full_range" IsKnown "is_known" Repeat "repeat" Length "length"
    First "first" Push "push" Remove "remove" Addressed "addressed" Kept "kept" DropKept "drop_kept"
    Copied "copied" HasChanged "has_changed" IsSet "is_set" Register "register" Finalising "finalising"
    Finalise "finalise" Symbol "symbol"
}
