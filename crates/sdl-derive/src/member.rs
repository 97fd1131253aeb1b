//! One field of a struct, and what its attributes say.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, Expr, ExprLit, Fields, Ident, Lit, Meta};

pub struct Member {
    pub ident: Ident,
    pub role: Role,
    pub ty: syn::Type,
    doc: String,
    /// The calls of `Field`'s builder that settle its type, such as `.unit(…)`.
    type_calls: TokenStream,
    /// The other calls. They come after those, because a default or a range is converted to the final type.
    value_calls: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Param,
    Field,
    /// A struct whose published fields count as those of the outer one.
    Part,
    Private,
}

impl Member {
    /// The fields of a struct. `unmarked` is the role of one that has no attribute.
    pub fn all(input: &DeriveInput, unmarked: Role) -> syn::Result<Vec<Self>> {
        match &input.data {
            syn::Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
                data.fields.iter().map(|field| Self::parse(field, unmarked)).collect()
            }
            _ => Err(syn::Error::new_spanned(&input.ident, "expected a struct with named fields")),
        }
    }

    fn parse(field: &syn::Field, role: Role) -> syn::Result<Self> {
        let mut member = Self {
            ident: field.ident.clone().expect("the fields are named"),
            role,
            ty: field.ty.clone(),
            doc: doc_of(&field.attrs),
            type_calls: TokenStream::new(),
            value_calls: TokenStream::new(),
        };
        let mut is_marked = false;
        for attribute in &field.attrs {
            let role = match attribute.path() {
                path if path.is_ident("param") => Role::Param,
                path if path.is_ident("field") => Role::Field,
                path if path.is_ident("part") => Role::Part,
                _ => continue,
            };
            if is_marked && role != member.role {
                return Err(syn::Error::new_spanned(attribute, "a field is either `#[param]` or `#[field]`"));
            }
            member.role = role;
            is_marked = true;
            if !matches!(attribute.meta, Meta::Path(_)) {
                attribute.parse_nested_meta(|meta| member.parse_option(&meta))?;
            }
        }
        Ok(member)
    }

    fn parse_option(&mut self, meta: &syn::meta::ParseNestedMeta) -> syn::Result<()> {
        let option = meta.path.require_ident()?;
        let value = || meta.value()?.parse::<Expr>();
        match option.to_string().as_str() {
            "unit" => self.type_calls.extend(value().map(|unit| quote!(.unit(#unit)?))?),
            "of" => self.type_calls.extend(value().map(|name| quote!(.of(#name)))?),
            "default" => {
                let default = self.parse_default(meta)?;
                self.value_calls.extend(quote!(.default(#default)));
            }
            "range" | "one_of" | "computed" => self.value_calls.extend(value().map(|value| quote!(.#option(#value)))?),
            "state" => self.value_calls.extend(quote!(.integrated())),
            "read_only" | "file" | "structural" | "input" | "output" => self.value_calls.extend(quote!(.#option())),
            _ => {
                return Err(meta.error(
                    "expected `default`, `computed`, `unit`, `of`, `range`, `one_of`, `read_only`, `file`, \
                     `structural`, `state`, `input` or `output`",
                ));
            }
        }
        Ok(())
    }

    fn parse_default(&self, meta: &syn::meta::ParseNestedMeta) -> syn::Result<TokenStream> {
        let ty = &self.ty;
        if !meta.input.peek(syn::Token![=]) {
            return Ok(quote!(<#ty as ::core::default::Default>::default()));
        }
        // `None` and `[]` say nothing of their type, so the compiler could not convert them as they stand.
        Ok(match meta.value()?.parse()? {
            Expr::Path(none) if none.path.is_ident("None") => quote!(::sdl::Value::None),
            Expr::Array(list) if list.elems.is_empty() => quote!(::sdl::Value::List(::std::vec::Vec::new())),
            value => quote!(#value),
        })
    }

    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// An expression that builds its `Field`.
    pub fn description(&self) -> TokenStream {
        let Self { ty, doc, type_calls, value_calls, .. } = self;
        let name = self.name();
        let ty = quote!(<#ty as ::sdl::Data>::ty()?);
        let field = match self.role {
            Role::Field => quote!(::sdl::Field::state(#name, #ty).read_only()),
            Role::Param | Role::Part | Role::Private => quote!(::sdl::Field::param(#name, #ty)),
        };
        quote!(#field.doc(#doc) #type_calls #value_calls)
    }
}

/// The text of an item's doc comments.
pub fn doc_of(attributes: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attribute in attributes {
        if let Meta::NameValue(doc) = &attribute.meta
            && doc.path.is_ident("doc")
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &doc.value
        {
            lines.push(line.value().trim().to_owned());
        }
    }
    lines.join("\n")
}
