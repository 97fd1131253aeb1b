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
    /// Calls of the builder that settle the type, and so come before those that hold values to it.
    typing: TokenStream,
    values: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Param,
    Field,
    Private,
}

impl Member {
    /// `unmarked` is the role of a field with no attribute.
    pub fn all(input: &DeriveInput, unmarked: Role) -> syn::Result<Vec<Self>> {
        match &input.data {
            syn::Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
                data.fields.iter().map(|field| Self::parse(field, unmarked)).collect()
            }
            _ => Err(syn::Error::new_spanned(&input.ident, "expected a struct with named fields")),
        }
    }

    fn parse(field: &syn::Field, role: Role) -> syn::Result<Self> {
        let ident = field.ident.clone().expect("the fields are named");
        let (typing, values) = Default::default();
        let mut member = Self { ident, role, ty: field.ty.clone(), doc: doc_of(&field.attrs), typing, values };
        let mut is_marked = false;
        for attribute in &field.attrs {
            let role = match attribute.path() {
                path if path.is_ident("param") => Role::Param,
                path if path.is_ident("field") => Role::Field,
                _ => continue,
            };
            if is_marked && role != member.role {
                return Err(syn::Error::new_spanned(attribute, "a field is either `#[param]` or `#[field]`"));
            }
            (member.role, is_marked) = (role, true);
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
            "unit" => self.typing.extend(value().map(|unit| quote!(.unit(#unit)?))?),
            "of" => self.typing.extend(value().map(|name| quote!(.of(#name)))?),
            "default" => {
                let default = self.parse_default(meta)?;
                self.values.extend(quote!(.default(#default)));
            }
            "range" | "one_of" | "computed" => self.values.extend(value().map(|value| quote!(.#option(#value)))?),
            "state" => self.values.extend(quote!(.integrated())),
            "read_only" | "file" | "structural" | "input" | "output" => self.values.extend(quote!(.#option())),
            _ => {
                return Err(meta
                    .error("expected `default`, `computed`, `unit`, `of`, `range`, `one_of`, `read_only`, `file`, `structural`, `state`, `input` or `output`"));
            }
        }
        Ok(())
    }

    /// `None` and `[]` say nothing of their type, so the compiler could not convert them as they stand.
    fn parse_default(&self, meta: &syn::meta::ParseNestedMeta) -> syn::Result<TokenStream> {
        let ty = &self.ty;
        if !meta.input.peek(syn::Token![=]) {
            return Ok(quote!(<#ty as ::core::default::Default>::default()));
        }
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
        let Self { ty, doc, typing, values, .. } = self;
        let (name, ty) = (self.name(), quote!(<#ty as ::sdl::Data>::ty()?));
        let field = match self.role {
            Role::Field => quote!(::sdl::Field::state(#name, #ty).read_only()),
            _ => quote!(::sdl::Field::param(#name, #ty)),
        };
        quote!(#field.doc(#doc) #typing #values)
    }
}

pub fn doc_of(attributes: &[Attribute]) -> String {
    let lines =
        attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| match &attribute
            .meta
            .require_name_value()
            .ok()?
            .value
        {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        });
    lines.collect::<Vec<_>>().join("\n")
}
