//! The operations that the models are written in. `models/core.rs` declares them, and says what each does.

macro_rules! intrinsics {
    ($($variant:ident $name:literal)*; $($on_list:ident $list_name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Intrinsic { $($variant,)* List(ListIntrinsic) }

        /// Those whose first argument is a list.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum ListIntrinsic { $($on_list),* }

        impl Intrinsic {
            pub(crate) const ALL: &[(Intrinsic, &str)] =
                &[$((Intrinsic::$variant, $name),)* $((Intrinsic::List(ListIntrinsic::$on_list), $list_name)),*];
        }
    };
}

intrinsics! {
    Abort "abort" Any "any" Unseen "unseen" UnseenEach "unseen_each" Allocate "allocate" Storage "storage"
    Deallocate "deallocate" DropBlock "drop_block" Shared "shared" Read "read" Duplicate "duplicate" Write "write"
    Exchange "exchange" DropInPlace "drop_in_place" Touch "touch" CopyBytes "copy_bytes" EmptyLike "empty_like"
    Offset "offset" Count "count" ClonesByCopy "clones_by_copy" IsOwnType "is_own_type" CoerceLike "coerce_like"
    Exactly "exactly" Step "step" IsFullRange "is_full_range" Repeat "repeat"
    Descriptor "descriptor" Close "close" Forget "forget_owners" Spare "spare" IsAddress "is_address" IsBox "is_box"
    Addressed "addressed" Kept "kept" DropKept "drop_kept" InPlace "in_place"
    Copied "copied" HasChanged "has_changed" IsSet "is_set" Register "register" Finalising "finalising"
    Another "another" KeyOf "key_of" CopyText "copy_text" GuessElement "guess_element"
    IsPlainReference "is_plain_reference" HasType "has_type" RunThread "run_thread" Finalise "finalise" Symbol "symbol";
    IsKnown "is_known" Length "length" First "first" Slots "slots" Slot "slot" IsMany "is_many" Locate "locate"
    LocateLast "locate_last" Insert "insert" Remove "remove" Fill "fill" IsFull "is_full"
    FindKey "find_key" ExactKey "exact_key" PlaceKey "place_key" TakeElements "take_elements" Part "part"
}
