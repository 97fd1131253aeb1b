//! `#[derive(Object)]` and `#[derive(Data)]`. They emit `::sdl::…` paths, and are documented with their traits.

mod member;

use member::{Member, Role, doc_of};
use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, LitStr, parse_macro_input};

/// Makes a struct an object type. The trait of the same name lists the attributes.
#[proc_macro_derive(Object, attributes(object, param, field, part))]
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
    let with_role = |roles: &[Role]| members.iter().filter(|member| roles.contains(&member.role)).collect::<Vec<_>>();
    let published = with_role(&[Role::Param, Role::Field]);
    let private: Vec<_> = with_role(&[Role::Private]).iter().map(|member| &member.ident).collect();
    let parts: Vec<_> = with_role(&[Role::Part]).iter().map(|member| &member.ident).collect();
    let part_types: Vec<_> = with_role(&[Role::Part]).iter().map(|member| &member.ty).collect();
    // The fields of each part are numbered after the struct's own, and after those of the earlier parts.
    let own_count = published.len();
    let first_of_part = |index: usize| {
        let earlier = &part_types[..index];
        quote!((#own_count #(+ <#earlier as ::sdl::Object>::FIELDS)*))
    };
    let part_starts: Vec<_> = (0..parts.len()).map(first_of_part).collect();
    let part_ends: Vec<_> = (1..=parts.len()).map(first_of_part).collect();
    let field_count = first_of_part(parts.len());
    let has_private_fields = !private.is_empty() || !parts.is_empty();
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
            const FIELDS: usize = #field_count;
            const WORDS: usize = 0 #(+ <#types as ::sdl::Data>::WORDS)*;

            #[inline(always)]
            fn unpack(mut words: &[f64]) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self {
                    #(#idents: ::sdl::Data::unpack(&mut words)?,)*
                    #(#parts: ::core::option::Option::<#part_types>::None?,)*
                    #(#private: ::core::default::Default::default(),)*
                })
            }

            #[inline(always)]
            fn pack(&self, mut words: &mut [f64]) -> ::core::option::Option<()> {
                #(::sdl::Data::pack(&self.#idents, &mut words)?;)*
                ::core::option::Option::Some(())
            }

            fn derived() -> ::core::result::Result<::sdl::ObjectType, ::sdl::Fault> {
                let mut ty = ::sdl::ObjectType::new(#name).doc(#doc).base(#base) #(.field(#descriptions))*;
                #(for field in <#part_types as ::sdl::Object>::derived()?.parts().3 {
                    ty = ty.field(::core::clone::Clone::clone(field));
                })*
                ::core::result::Result::Ok(ty)
            }

            fn build(value_of: &dyn Fn(usize) -> ::sdl::Value) -> ::core::result::Result<Self, usize> {
                ::core::result::Result::Ok(Self {
                    #(#idents: ::sdl::Data::from_value(value_of(#indices)).ok_or(#indices)?,)*
                    #(#parts: ::sdl::Object::build(&|field| value_of(#part_starts + field))
                        .map_err(|field| #part_starts + field)?,)*
                    #(#private: ::core::default::Default::default(),)*
                })
            }

            fn get(&self, field: usize) -> ::sdl::Value {
                match field {
                    #(#indices => ::sdl::Data::to_value(&self.#idents),)*
                    #(_ if field < #part_ends => ::sdl::Object::get(&self.#parts, field - #part_starts),)*
                    _ => ::sdl::Value::None,
                }
            }

            #[inline(always)]
            fn get_in_registers(&self, field: usize) -> ::core::option::Option<[u64; 3]> {
                match field {
                    #(#indices => ::sdl::Data::in_registers(&self.#idents),)*
                    #(_ if field < #part_ends => ::sdl::Object::get_in_registers(&self.#parts, field - #part_starts),)*
                    _ => ::core::option::Option::None,
                }
            }

            #[inline]
            fn set(&mut self, field: usize, value: ::sdl::Value) -> ::core::option::Option<()> {
                match field {
                    #(#indices => self.#idents = ::sdl::Data::from_value(value)?,)*
                    #(_ if field < #part_ends => ::sdl::Object::set(&mut self.#parts, field - #part_starts, value)?,)*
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
