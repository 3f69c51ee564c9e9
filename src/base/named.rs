//! Enums of plain choices, each with a code for the model file and a name for people.

use core::fmt;

/// A name that is none of an enum's choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName(pub(crate) &'static [&'static str]);

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the choices are")?;
        for (position, name) in self.0.iter().enumerate() {
            write!(f, "{} {name}", if position > 0 { "," } else { "" })?;
        }
        Ok(())
    }
}

impl core::error::Error for UnknownName {}

/// Declares such an enum. Its codes and names are frozen once released.
macro_rules! named {
    ($(#[$doc:meta])* $visibility:vis enum $enum:ident {
        $($(#[$variant_doc:meta])* $variant:ident = ($code:literal, $name:literal),)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $visibility enum $enum {
            $($(#[$variant_doc])* $variant = $code,)+
        }

        impl $enum {
            /// The name of every choice.
            pub const NAMES: &[&str] = &[$($name),+];

            /// The choice's name, as the command and its JSON spell it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl TryFrom<$crate::base::bytes::Code> for $enum {
            type Error = $crate::base::error::ModelError;

            fn try_from(code: $crate::base::bytes::Code) -> Result<Self, $crate::base::error::ModelError> {
                match code.0 {
                    $($code => Ok(Self::$variant),)+
                    _ => Err($crate::base::error::ModelError::Malformed),
                }
            }
        }

        impl core::fmt::Display for $enum {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl core::str::FromStr for $enum {
            type Err = $crate::base::named::UnknownName;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err($crate::base::named::UnknownName(Self::NAMES)),
                }
            }
        }
    };
}
pub(crate) use named;
