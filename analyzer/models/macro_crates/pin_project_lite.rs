//! The macro of `pin-project-lite`.

use std::pin::Pin;

macro_rules! pin_project {
    ($(#[$attribute:meta])* $vis:vis struct $name:ident $($rest:tt)*) => {
        pin_project! { @struct $name [$(#[$attribute])* $vis struct $name] $($rest)* }
    };
    ($enum:item) => { $enum };

    // Generics and bounds move into the brackets a token at a time, up to the body.
    (@struct $name:ident [$($head:tt)*] { $($(#[$($mark:tt)*])* $vis:vis $field:ident: $ty:ty),* $(,)? } $($drop:tt)*) => {
        $($head)* { $($vis $field: $ty),* }

        // `Projection` is declared nowhere, which lets it have any fields.
        impl $name {
            fn project(&mut self) -> _ {
                $crate::Projection { $($field: pin_project!(@field [$([$($mark)*])*] &mut self.$field)),* }
            }
            fn project_ref(&self) -> _ {
                $crate::Projection { $($field: pin_project!(@field [$([$($mark)*])*] &self.$field)),* }
            }
        }

        pin_project! { @drop [] $($drop)* }
    };
    (@struct $name:ident [$($head:tt)*] $next:tt $($rest:tt)*) => { pin_project! { @struct $name [$($head)* $next] $($rest)* } };

    (@field [] $reference:expr) => { $reference };
    (@field [[pin] $($marks:tt)*] $reference:expr) => { $crate::Pin::new($reference) };
    (@field [$other:tt $($marks:tt)*] $reference:expr) => { pin_project!(@field [$($marks)*] $reference) };

    (@drop []) => {};
    (@drop [$($head:tt)*] { $(#[$attribute:meta])* fn $drop:ident($($this:ident)+: $ty:ty) $body:block }) => {
        $($head)* { fn $drop(&mut self) { let $($this)+ = $crate::Pin::new(self); $body } }
    };
    (@drop [$($head:tt)*] PinnedDrop $($rest:tt)*) => { pin_project! { @drop [$($head)* Drop] $($rest)* } };
    (@drop [$($head:tt)*] $next:tt $($rest:tt)*) => { pin_project! { @drop [$($head)* $next] $($rest)* } };
}
