// The macros by which host code declares the struct that it hands to a kernel. The fields lie as those of a plain struct do,
// and the whole, like a struct within it, is aligned to 8 bytes.
#pragma once

#include <stddef.h>
#include <string.h>

#define BEGIN_TILING_DATA_DEF(name)                                                                           \
    struct alignas(8) name {                                                                                  \
        size_t GetDataSize() const { return sizeof *this; }                                                   \
        void SaveToBuffer(void* to, size_t capacity) const { memcpy(to, this, capacity < sizeof *this ? capacity : sizeof *this); }
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                 \
    Type name##_[count] = {};                                                        \
    void set_##name(const Type* values) { memcpy(name##_, values, sizeof name##_); } \
    Type* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) alignas(8) Struct name = {};

// Only the vendor's framework looks a struct up by its operator.
#define REGISTER_TILING_DATA_CLASS(op, name)
