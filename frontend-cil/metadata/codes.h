// The numbers that ECMA-335 gives to the flags of types and members, and to the parts of signatures.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// II.23.1.15, II.23.1.5, II.23.1.10, II.23.1.11
enum {
    TYPE_VISIBILITY_MASK = 7,
    TYPE_FIRST_NESTED_VISIBILITY = 2,
    TYPE_SEQUENTIAL = 0x8,
    TYPE_EXPLICIT = 0x10,
    TYPE_INTERFACE = 0x20,
    TYPE_ABSTRACT = 0x80,
    TYPE_SEALED = 0x100,
    TYPE_BEFORE_FIELD_INIT = 0x100000,
    MEMBER_ACCESS_MASK = 7,
    MEMBER_PUBLIC = 6,
    MEMBER_STATIC = 0x10,
    FIELD_INIT_ONLY = 0x20,
    FIELD_HAS_RVA = 0x100,
    METHOD_FINAL = 0x20,
    METHOD_VIRTUAL = 0x40,
    METHOD_NEW_SLOT = 0x100,
    METHOD_ABSTRACT = 0x400,
    METHOD_PINVOKE = 0x2000,
    METHOD_IMPL_NOT_IL = 0x1007,
    METHOD_IMPL_SYNCHRONIZED = 0x20,
    METHOD_IMPL_ASYNC = 0x2000, // a later addition: the runtime, not the compiler, makes the method await
};

// II.23.1.16
typedef enum ElementType {
    ELEMENT_VOID = 0x01,
    ELEMENT_R8 = 0x0D,
    ELEMENT_STRING = 0x0E,
    ELEMENT_POINTER = 0x0F,
    ELEMENT_BYREF = 0x10,
    ELEMENT_VALUE_TYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_TYPE_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC_INSTANCE = 0x15,
    ELEMENT_TYPED_REFERENCE = 0x16,
    ELEMENT_NINT = 0x18,
    ELEMENT_NUINT = 0x19,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT = 0x1C,
    ELEMENT_VECTOR = 0x1D,
    ELEMENT_METHOD_PARAMETER = 0x1E,
    ELEMENT_REQUIRED_MODIFIER = 0x1F,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45,
} ElementType;

// II.23.2: the first byte of a signature.
enum {
    SIGNATURE_KIND_MASK = 0xF,
    SIGNATURE_DEFAULT = 0,
    SIGNATURE_VARARG = 5,
    SIGNATURE_FIELD = 6,
    SIGNATURE_LOCALS = 7,
    SIGNATURE_INSTANTIATION = 0xA,
    SIGNATURE_GENERIC = 0x10,
    SIGNATURE_HAS_THIS = 0x20,
    SIGNATURE_EXPLICIT_THIS = 0x40,
};

// Whether a call passes a `this` that the signature does not list among its parameters.
static inline bool cil_has_implicit_this(uint32_t convention) {
    return (convention & (SIGNATURE_HAS_THIS | SIGNATURE_EXPLICIT_THIS)) == SIGNATURE_HAS_THIS;
}
