// The macros by which host code declares the struct that it hands to a kernel. The fields lie as those of a plain struct do,
// and the whole, like a struct within it, is aligned to 8 bytes.
#pragma once

#include <stddef.h>
#include <string.h>

#include <vector>

namespace __simtbox {

// As with the vendor, a definition is larger than its data. Programs size buffers by `sizeof`, and copy rounded sizes out of them.
class tiling_definition {
protected:
    template <class Struct> Struct __nest(const Struct* member) {
        Struct value = {};
        add_headers(&value, static_cast<size_t>(reinterpret_cast<const char*>(member) - reinterpret_cast<const char*>(this)));
        return value;
    }

    size_t __data_size(size_t whole) const { return whole - headers.size() * sizeof *this; }

    void __save_data(size_t whole, char* to, size_t capacity) const {
        for (size_t i = 0; i < headers.size(); ++i) {
            const size_t start = headers[i] + sizeof *this, length = (i + 1 < headers.size() ? headers[i + 1] : whole) - start;
            const size_t saved = length < capacity ? length : capacity;
            memcpy(to, reinterpret_cast<const char*>(this) + start, saved);
            to += saved, capacity -= saved;
        }
    }

private:
    void add_headers(const void*, size_t) {}
    void add_headers(const tiling_definition* nested, size_t offset) {
        for (size_t header : nested->headers) headers.push_back(offset + header);
    }

    // The offsets of this object and of those in nested definitions, which are no data.
    std::vector<size_t> headers = {0};
    __attribute__((unused)) char room[104] = {};
};

}  // namespace __simtbox

#define BEGIN_TILING_DATA_DEF(name)                                         \
    struct name : __simtbox::tiling_definition {                            \
        size_t GetDataSize() const { return __data_size(sizeof *this); }    \
        void SaveToBuffer(void* to, size_t capacity) const { __save_data(sizeof *this, static_cast<char*>(to), capacity); }
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                 \
    Type name##_[count] = {};                                                        \
    void set_##name(const Type* values) { memcpy(name##_, values, sizeof name##_); } \
    Type* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) alignas(8) Struct name = __nest(&name);

// Only the vendor's framework looks a struct up by its operator.
#define REGISTER_TILING_DATA_CLASS(op, name)
