//! `#[derive(Object)]` and `#[derive(Data)]`. They emit `::sdl::…` paths, and are documented with their traits.

mod member;

use member::{Member, Role, doc_of};
use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, LitStr, parse_macro_input};

/// Makes a struct an object type. The trait of the same name lists the attributes.
#[proc_macro_derive(Object, attributes(object, param, field))]
pub fn derive_object(input: TokenStream) -> TokenStream {
    object(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a struct a record in scripts. Its fields take `#[param(…)]`, as those of an object do.
#[proc_macro_derive(Data, attributes(param))]
pub fn derive_data(input: TokenStream) -> TokenStream {
    data(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// What `#[object(…)]` says about the struct.
struct ObjectOptions {
    name: String,
    base: String,
}

fn object_options(input: &DeriveInput) -> syn::Result<ObjectOptions> {
    let mut options = ObjectOptions { name: input.ident.to_string(), base: "Object".into() };
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("object")) {
        attribute.parse_nested_meta(|meta| {
            let setting = if meta.path.is_ident("name") {
                &mut options.name
            } else if meta.path.is_ident("base") {
                &mut options.base
            } else {
                return Err(meta.error("expected `name` or `base`"));
            };
            *setting = meta.value()?.parse::<LitStr>()?.value();
            Ok(())
        })?;
    }
    Ok(options)
}

fn object(input: &DeriveInput) -> syn::Result<proc_macro2::TokenStream> {
    let ObjectOptions { name, base } = object_options(input)?;
    let members = Member::all(input, Role::Private)?;
    let (private, published): (Vec<_>, Vec<_>) = members.iter().partition(|member| member.role == Role::Private);
    let has_private_fields = !private.is_empty();
    let private: Vec<_> = private.iter().map(|member| &member.ident).collect();
    let types = published.iter().map(|member| &member.ty);
    let descriptions = published.iter().map(|member| member.description());
    let idents: Vec<_> = published.iter().map(|member| &member.ident).collect();
    let indices: Vec<_> = (0..idents.len()).collect();
    let ident = &input.ident;
    let doc = doc_of(&input.attrs);
    let (generics, type_generics, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[allow(unreachable_code, unused_mut, unused_variables)]
        impl #generics ::sdl::Object for #ident #type_generics #bounds {
            const HAS_PRIVATE_FIELDS: bool = #has_private_fields;
            const WORDS: usize = 0 #(+ <#types as ::sdl::Data>::WORDS)*;

            #[inline(always)]
            fn unpack(mut words: &[f64]) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self {
                    #(#idents: ::sdl::Data::unpack(&mut words)?,)*
                    #(#private: ::core::default::Default::default(),)*
                })
            }

            #[inline(always)]
            fn pack(&self, mut words: &mut [f64]) -> ::core::option::Option<()> {
                #(::sdl::Data::pack(&self.#idents, &mut words)?;)*
                ::core::option::Option::Some(())
            }

            fn derived() -> ::core::result::Result<::sdl::ObjectType, ::sdl::Fault> {
                ::core::result::Result::Ok(::sdl::ObjectType::new(#name).doc(#doc).base(#base) #(.field(#descriptions))*)
            }

            fn build(value_of: &dyn Fn(usize) -> ::sdl::Value) -> ::core::result::Result<Self, usize> {
                ::core::result::Result::Ok(Self {
                    #(#idents: ::sdl::Data::from_value(value_of(#indices)).ok_or(#indices)?,)*
                    #(#private: ::core::default::Default::default(),)*
                })
            }

            fn get(&self, field: usize) -> ::sdl::Value {
                match field {
                    #(#indices => ::sdl::Data::to_value(&self.#idents),)*
                    _ => ::sdl::Value::None,
                }
            }

            fn set(&mut self, field: usize, value: ::sdl::Value) -> ::core::option::Option<()> {
                match field {
                    #(#indices => self.#idents = ::sdl::Data::from_value(value)?,)*
                    _ => return ::core::option::Option::None,
                }
                ::core::option::Option::Some(())
            }
        }
    })
}

fn data(input: &DeriveInput) -> syn::Result<proc_macro2::TokenStream> {
    let members = Member::all(input, Role::Param)?;
    let descriptions = members.iter().map(Member::description);
    let idents: Vec<_> = members.iter().map(|member| &member.ident).collect();
    let names: Vec<_> = members.iter().map(Member::name).collect();
    let ident = &input.ident;
    let (generics, type_generics, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #generics ::sdl::Data for #ident #type_generics #bounds {
            fn ty() -> ::core::result::Result<::sdl::Type, ::sdl::Fault> {
                ::core::result::Result::Ok(::sdl::Type::record([#(#descriptions),*]))
            }

            fn to_value(&self) -> ::sdl::Value {
                let mut fields = ::sdl::Params::default();
                #(fields.insert(#names, ::sdl::Data::to_value(&self.#idents));)*
                fields.into()
            }

            fn from_value(value: ::sdl::Value) -> ::core::option::Option<Self> {
                let ::sdl::Value::Record(fields) = value else { return ::core::option::Option::None };
                ::core::option::Option::Some(Self {
                    #(#idents: ::sdl::Data::from_value(::core::clone::Clone::clone(fields.get(#names)?))?,)*
                })
            }
        }
    })
}
