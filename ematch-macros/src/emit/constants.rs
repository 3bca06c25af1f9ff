//! Types and attributes as Rust expressions that build them.

use ematch_runtime::ir::{Attribute, AttributeKind, Container, Shaped, Type, TypeKind};
use proc_macro2::TokenStream;
use quote::quote;

/// The tokens of some Rust that the macro wrote as text.
pub fn lexed(text: &str) -> TokenStream {
    // `proc_macro2` would first check the text with a lexer of its own, which is not optimised.
    let tokens = match proc_macro::is_available() {
        true => text.parse::<proc_macro::TokenStream>().ok().map(TokenStream::from),
        false => text.parse().ok(),
    };
    tokens.expect("the text has only names, literals and balanced brackets")
}

/// A plain enum or a number, whose `Debug` text is Rust.
pub fn debugged(value: impl std::fmt::Debug) -> TokenStream {
    lexed(&format!("{value:?}"))
}

/// The rare constants that have no constructor here, such as affine maps, are read from their text.
fn parsed(constant: &dyn std::fmt::Display) -> TokenStream {
    let text = constant.to_string();
    quote!(#text.parse().expect("the macro printed this"))
}

pub fn ty(written: &Type) -> TokenStream {
    let kind = match written.kind() {
        TypeKind::Integer(width, signedness) => {
            let signedness = debugged(signedness);
            quote!(Integer(#width, Signedness::#signedness))
        }
        TypeKind::Float(kind) => debugged(format_args!("Float(FloatKind::{kind:?})")),
        kind @ (TypeKind::Index | TypeKind::None) => debugged(kind),
        TypeKind::Dialect(text) if text.is_flat() => {
            let text: &str = text;
            return quote!(Type::dialect(#text));
        }
        TypeKind::Shaped(Shaped { container, shape: Some(shape), element }) => {
            let (Container::Vector | Container::Tensor { encoding: None }) = container else {
                return parsed(written);
            };
            let (container, shape, element) =
                (debugged(container), shape.iter().map(debugged), ty(element));
            let shape = quote!(Some(Vec::from([#(Dimension::#shape),*])));
            quote!(Shaped(Shaped { container: Container::#container, shape: #shape, element: #element }))
        }
        _ => return parsed(written),
    };
    quote!(Type::new(TypeKind::#kind))
}

pub fn attribute(written: &Attribute) -> TokenStream {
    let of_type = written.ty().map(ty);
    let kind = match (written.kind(), written.as_splat()) {
        (AttributeKind::Unit, _) => quote!(Unit),
        (AttributeKind::Integer(value, _), _) => match i128::try_from(value) {
            Ok(value) => quote!(Integer(From::<i128>::from(#value), #of_type)),
            Err(_) => return parsed(written),
        },
        (AttributeKind::Float(bits, _), _) => quote!(Float(#bits, #of_type)),
        (AttributeKind::String(bytes, of_type), _) => {
            let (bytes, of_type) = (proc_macro2::Literal::byte_string(bytes), ty(of_type));
            quote!(String(#bytes[..].into(), #of_type))
        }
        (AttributeKind::Type(held), _) => {
            let held = ty(held);
            quote!(Type(#held))
        }
        (AttributeKind::Dialect(text, None), _) if text.is_flat() => {
            let text: &str = text;
            return quote!(Attribute::dialect(#text));
        }
        (AttributeKind::Array(elements), _) => {
            let elements = elements.iter().map(attribute);
            quote!(Array(Vec::from([#(#elements),*])))
        }
        (AttributeKind::Dense(..), Some(element)) => {
            let element = attribute(&element);
            return quote!(Attribute::splat(&#element, #of_type).expect("the macro saw this splat"));
        }
        _ => return parsed(written),
    };
    quote!(Attribute::new(AttributeKind::#kind))
}
