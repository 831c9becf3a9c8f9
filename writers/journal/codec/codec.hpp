#pragma once

// Turns a struct into bytes and back. A struct takes part by listing its members in `fields()`.
// Members that format 1 lacks are in `fields_since_2()`, and keep their defaults when that is read.
// Numbers take seven bits a byte, so that the small ones that fill a journal take one byte.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace rankscope::journal {

// Of journals, parts and totals.
inline constexpr uint32_t format_version = 2;

// These two are stored as the difference from the one before.
struct Time {
    uint64_t ticks;
};
struct Handle {
    uint64_t value;
};

// Always takes eight bytes, in the CPU's own order, so that it can be changed where it stands.
struct Fixed {
    uint64_t value;
};

struct Previous {
    uint64_t time = 0;
    uint64_t handle = 0;
};

class Damaged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// `Output` is an output iterator of bytes.
template <typename Output>
struct Encoder {
    Output output;
    Previous& previous;

    [[gnu::always_inline]] void number(uint64_t value) {
        for (; __builtin_expect(value >= 0x80, false); value >>= 7)
            *output++ = static_cast<char>(value | 0x80);
        *output++ = static_cast<char>(value);
    }

    // In a tight loop, whether a time fits one byte cannot be predicted, so there it always gets two.
    [[gnu::always_inline]] void ticks(uint64_t value) {
        if (value - 1 >= 0x3fff) [[unlikely]]
            return number(value);
        *output++ = static_cast<char>(value | 0x80);
        *output++ = static_cast<char>(value >> 7);
    }

    template <typename T>
    [[gnu::always_inline]] void operator()(T& value) {
        if constexpr (std::is_same_v<T, Time>) {
            ticks(value.ticks - previous.time);
            previous.time = value.ticks;
        } else if constexpr (std::is_same_v<T, Handle>) {
            auto step = static_cast<int64_t>(value.value - previous.handle);
            previous.handle = value.value;
            (*this)(step);
        } else if constexpr (std::is_same_v<T, Fixed>) {
            for (char byte : std::bit_cast<std::array<char, sizeof value>>(value)) *output++ = byte;
        } else if constexpr (std::is_same_v<T, double>) {
            number(std::bit_cast<uint64_t>(value));
        } else if constexpr (std::is_signed_v<T>) {
            const int64_t wide = value;  // NOLINT(bugprone-signed-char-misuse): strings do not come here
            number((static_cast<uint64_t>(wide) << 1) ^ static_cast<uint64_t>(wide >> 63));
        } else if constexpr (std::is_scalar_v<T>) {
            number(static_cast<uint64_t>(value));
        } else if constexpr (std::is_same_v<T, std::string>) {
            number(value.size());
            for (char byte : value) *output++ = byte;
        } else if constexpr (requires { value.fields(); }) {
            each(value.fields(), std::make_index_sequence<std::tuple_size_v<decltype(value.fields())>>());
            if constexpr (requires { value.fields_since_2(); })
                std::apply([this](auto&... fields) { ((*this)(fields), ...); }, value.fields_since_2());
        } else {
            number(value.size());
            for (auto& element : value) (*this)(element);
        }
    }

    template <typename Fields, size_t... index>
    [[gnu::always_inline]] void each([[maybe_unused]] Fields fields, std::index_sequence<index...>) {
        ((*this)(std::get<index>(fields)), ...);
    }
};

// Throws Damaged rather than read past the end.
class Decoder {
public:
    Decoder() = default;
    explicit Decoder(std::string_view bytes, uint32_t version = format_version)
        : next_(reinterpret_cast<const uint8_t*>(bytes.data())),
          end_(next_ + bytes.size()),
          version_(version) {}

    bool at_end() const { return next_ == end_; }

    [[gnu::always_inline]] uint64_t number() {
        if (next_ != end_ && *next_ < 0x80) [[likely]]
            return *next_++;
        uint64_t value = 0;
        for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
            const uint8_t byte = *next_++;
            value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        refuse();
    }

    template <typename T>
    [[gnu::always_inline]] T read() {
        T value{};
        (*this)(value);
        return value;
    }

    template <typename T>
    [[gnu::always_inline]] void operator()(T& value) {
        if constexpr (std::is_same_v<T, Time>) {
            value.ticks = previous_.time += ticks();
        } else if constexpr (std::is_same_v<T, Handle>) {
            value.value = previous_.handle += static_cast<uint64_t>(read<int64_t>());
        } else if constexpr (std::is_same_v<T, Fixed>) {
            if (static_cast<size_t>(end_ - next_) < sizeof value) refuse();
            std::memcpy(&value, next_, sizeof value);
            next_ += sizeof value;
        } else if constexpr (std::is_same_v<T, double>) {
            value = std::bit_cast<double>(number());
        } else if constexpr (std::is_signed_v<T>) {
            const uint64_t folded = number();
            value = static_cast<T>((folded >> 1) ^ (0 - (folded & 1)));
        } else if constexpr (std::is_scalar_v<T>) {
            value = static_cast<T>(number());
        } else if constexpr (std::is_same_v<T, std::string>) {
            const size_t size = count();
            value.assign(next_, next_ + size);
            next_ += size;
        } else if constexpr (requires { value.fields(); }) {
            each(value.fields(), std::make_index_sequence<std::tuple_size_v<decltype(value.fields())>>());
            if constexpr (requires { value.fields_since_2(); }) {
                if (version_ >= 2)
                    std::apply([this](auto&... fields) { ((*this)(fields), ...); }, value.fields_since_2());
            }
        } else {
            value.resize(count());
            for (auto& element : value) (*this)(element);
        }
    }

private:
    [[gnu::always_inline]] uint64_t ticks() {
        if (end_ - next_ < 2 || next_[0] < 0x80 || next_[1] >= 0x80) return number();
        next_ += 2;
        return (next_[-2] & 0x7fU) | next_[-1] << 7U;
    }

    template <typename Fields, size_t... index>
    [[gnu::always_inline]] void each([[maybe_unused]] Fields fields, std::index_sequence<index...>) {
        ((*this)(std::get<index>(fields)), ...);
    }

    size_t count() {
        const uint64_t count = number();
        if (count > static_cast<uint64_t>(end_ - next_)) refuse();
        return count;
    }

    [[noreturn, gnu::cold, gnu::noinline]] static void refuse() { throw Damaged("a record is malformed"); }

    const uint8_t* next_ = nullptr;
    const uint8_t* end_ = nullptr;
    Previous previous_;
    uint32_t version_ = format_version;
};

template <typename... T>
std::string encode(T... values) {
    std::string bytes;
    Previous previous;
    Encoder<std::back_insert_iterator<std::string>> encoder{std::back_inserter(bytes), previous};
    (encoder(values), ...);
    return bytes;
}

// Ids are given out in order, so one that lies far ahead is damage, and must not size the list.
template <typename Definition>
void store_by_id(std::vector<Definition>& list, Definition definition) {
    if (definition.id > list.size() + 65536) throw Damaged("a definition is out of order");
    if (definition.id >= list.size()) list.resize(definition.id + 1);
    list[definition.id] = std::move(definition);
}

// A set of structs, each with its own `kind` number, that may follow one another in a stream.
template <typename... Members>
struct Kinds {
    template <typename... Others>
    Kinds<Members..., Others...> operator+(Kinds<Others...>) const;

    template <typename T>
    static constexpr bool has = (std::is_same_v<T, Members> || ...);

    // Reads one struct and hands it to `visit`.
    template <typename Visitor>
    [[gnu::always_inline]] static void read(Decoder& decoder, Visitor& visit) {
        const uint64_t kind = decoder.number();
        if (!((kind == Members::kind && (visit(decoder.read<Members>()), true)) || ...)) {
            throw Damaged("a record is of an unknown kind");
        }
    }

    template <typename Member>
    static constexpr bool is_unique = ((Members::kind == Member::kind ? 1 : 0) + ...) == 1;
    static_assert((is_unique<Members> && ...), "two structs have the same kind number");
};

}  // namespace rankscope::journal
