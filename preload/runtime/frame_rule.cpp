// Reads .eh_frame, as the Linux Standard Base and section 6.4 of DWARF describe it. libgcc finds the entry,
// but has no way to tell the rule that it has followed.

#include "preload/runtime/frame_rule.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string_view>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): libgcc exports it without a header
struct dwarf_eh_bases {
    void* text;
    void* data;
    void* function;
};
extern "C" const uint8_t* _Unwind_Find_FDE(void* address, dwarf_eh_bases* bases);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace rankscope {
namespace {

// DWARF's numbers of the registers.
#if defined(__x86_64__)
constexpr uint64_t stack_register = 7, frame_register = 6;
constexpr bool has_back_chain = false;
#elif defined(__aarch64__)
constexpr uint64_t stack_register = 31, frame_register = 29;
constexpr bool has_back_chain = false;
#else
constexpr uint64_t stack_register = 1, frame_register = UINT64_MAX;
constexpr bool has_back_chain = true;
#endif

// DWARF's DW_CFA_ codes. The last three have an operand in their low six bits.
enum Instruction : uint8_t {
    nop = 0x00,
    advance_loc1 = 0x02,
    advance_loc2 = 0x03,
    advance_loc4 = 0x04,
    offset_extended = 0x05,
    restore_extended = 0x06,
    undefined = 0x07,
    same_value = 0x08,
    in_register = 0x09,
    remember_state = 0x0a,
    restore_state = 0x0b,
    def_cfa = 0x0c,
    def_cfa_register = 0x0d,
    def_cfa_offset = 0x0e,
    def_cfa_expression = 0x0f,
    expression = 0x10,
    offset_extended_sf = 0x11,
    def_cfa_sf = 0x12,
    def_cfa_offset_sf = 0x13,
    val_expression = 0x16,
    aarch64_negate_ra_state = 0x2d,
    gnu_args_size = 0x2e,
    advance_loc = 0x40,
    offset = 0x80,
    restore = 0xc0,
};
constexpr uint8_t op_deref = 0x06;
constexpr uint8_t op_breg0 = 0x70;

// Gives zeros past its end.
struct Bytes {
    const uint8_t* next;
    const uint8_t* end;
    bool is_cut = false;  // more was asked for than there is

    // A CIE or an FDE, which starts with its length.
    static Bytes of_entry(const uint8_t* start) {
        Bytes bytes{start, start + sizeof(uint32_t)};
        const auto length = bytes.fixed<uint32_t>();
        return {bytes.next, bytes.next + length};
    }

    Bytes take(uint64_t length) {
        const auto left = static_cast<uint64_t>(end - next);
        is_cut |= length > left;
        const uint8_t* const start = next;
        next += std::min(length, left);
        return {start, next, is_cut};
    }

    template <typename Number = uint8_t>
    Number fixed() {
        Number number = 0;
        if (const Bytes bytes = take(sizeof number); !is_cut) std::memcpy(&number, bytes.next, sizeof number);
        return number;
    }

    // LEB128.
    uint64_t number(bool is_signed = false) {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 63; shift += 7) {
            const uint8_t byte = fixed();
            value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return is_signed && byte >= 0x40 ? value | UINT64_MAX << (shift + 7) : value;
        }
        return value;
    }
    int64_t signed_number() { return static_cast<int64_t>(number(true)); }

    // One that starts with its length.
    Bytes block() { return take(number()); }

    void skip_pointer(uint8_t encoding) {
        const unsigned format = encoding & 0x07U;
        if (format == 1) return void(number());
        take(format == 0 ? sizeof(void*) : size_t{1} << (format - 1));
    }
};

// The rules that hold at one address.
struct Row {
    struct Register {
        enum { unchanged, at_offset, at_frame_pointer, lost, other } is = unchanged;
        int64_t offset = 0;
    };

    uint64_t cfa_register = stack_register;
    int64_t cfa_offset = 0;
    enum { sum, loaded, other } cfa_is = sum;
    Register frame_pointer;
    Register return_address;
};

// Runs the instructions of a CIE and an FDE, up to an address.
class Program {
public:
    std::optional<Row> row_at(const uint8_t* fde_start, uintptr_t from_function_start) {
        left_ = from_function_start;
        Bytes fde = Bytes::of_entry(fde_start);
        const uint8_t* const cie_pointer = fde.next;
        Bytes cie = Bytes::of_entry(cie_pointer - fde.fixed<uint32_t>());
        const std::optional<uint8_t> encoding = read_header(cie);
        if (!encoding || !run(cie)) return std::nullopt;
        initial_ = row_;
        fde.skip_pointer(*encoding);  // the function's start
        fde.skip_pointer(*encoding);  // and its size
        fde.block();
        return run(fde) ? std::optional(row_) : std::nullopt;
    }

private:
    // Gives the encoding of the FDE's addresses.
    std::optional<uint8_t> read_header(Bytes& cie) {
        cie.fixed<uint32_t>();
        const uint8_t version = cie.fixed();
        const auto* const text = reinterpret_cast<const char*>(cie.next);
        const std::string_view augmentation(text, strnlen(text, cie.end - cie.next));
        if (version > 3 || !augmentation.starts_with('z')) return std::nullopt;
        cie.take(augmentation.size() + 1);
        code_unit_ = cie.number();
        data_unit_ = cie.signed_number();
        return_register_ = version == 1 ? cie.fixed() : cie.number();
        Bytes data = cie.block();
        uint8_t encoding = 0;
        for (const char letter : augmentation) {
            if (letter == 'S') return std::nullopt;  // a signal's frame
            if (letter == 'P') data.skip_pointer(data.fixed());
            if (letter == 'L') data.fixed();
            if (letter == 'R') encoding = data.fixed();
        }
        return encoding;
    }

    bool run(Bytes code) {
        while (code.next < code.end && !has_arrived_) {
            if (!step(code)) return false;
        }
        return !code.is_cut;
    }

    // False for an instruction that compilers do not write.
    bool step(Bytes& code) {
        const uint8_t byte = code.fixed();
        const uint8_t instruction = byte >= advance_loc ? byte & 0xc0U : byte;
        const auto operand = [&] { return byte >= advance_loc ? byte & 0x3fU : code.number(); };
        switch (instruction) {
            case nop:
            case aarch64_negate_ra_state:
                return true;
            case gnu_args_size:
                return code.number(), true;
            case advance_loc:
                return advance(operand());
            case advance_loc1:
                return advance(code.fixed());
            case advance_loc2:
                return advance(code.fixed<uint16_t>());
            case advance_loc4:
                return advance(code.fixed<uint32_t>());
            case remember_state:
                if (depth_ == remembered_.size()) return false;
                remembered_[depth_++] = row_;
                return true;
            case restore_state:
                if (depth_ == 0) return false;
                row_ = remembered_[--depth_];
                return true;
            case def_cfa:
            case def_cfa_sf:
            case def_cfa_register:
            case def_cfa_offset:
            case def_cfa_offset_sf:
            case def_cfa_expression:
                return define_cfa(instruction, code), true;
            default:
                return define_register(instruction, operand(), code);
        }
    }

    bool advance(uint64_t units) {
        has_arrived_ = units * code_unit_ > left_;
        left_ -= units * code_unit_;
        return true;
    }

    void define_cfa(uint8_t instruction, Bytes& code) {
        if (instruction == def_cfa_expression) {
            Bytes operations = code.block();
            const std::optional<int64_t> offset = from_frame_pointer(operations);
            const bool is_load =
                offset && operations.end - operations.next == 1 && operations.fixed() == op_deref;
            row_.cfa_is = is_load ? Row::loaded : Row::other;
            row_.cfa_offset = offset.value_or(0);
            return;
        }
        if (instruction != def_cfa_offset && instruction != def_cfa_offset_sf) {
            row_.cfa_register = code.number();
            row_.cfa_is = Row::sum;
        }
        if (instruction == def_cfa || instruction == def_cfa_offset)
            row_.cfa_offset = static_cast<int64_t>(code.number());
        if (instruction == def_cfa_sf || instruction == def_cfa_offset_sf)
            row_.cfa_offset = in_bytes(code.signed_number());
    }

    bool define_register(uint8_t instruction, uint64_t number, Bytes& code) {
        using Register = Row::Register;
        Register ignored;
        const auto in = [&](Row& row) -> Register& {
            return number == frame_register     ? row.frame_pointer
                   : number == return_register_ ? row.return_address
                                                : ignored;
        };
        Register& rule = in(row_);
        switch (instruction) {
            case offset:
            case offset_extended:
                rule = {Register::at_offset, in_bytes(code.number())};
                break;
            case offset_extended_sf:
                rule = {Register::at_offset, in_bytes(code.signed_number())};
                break;
            case restore:
            case restore_extended:
                rule = in(initial_);
                break;
            case undefined:
                rule = {Register::lost};
                break;
            case same_value:
                rule = {};
                break;
            case in_register:
                code.number(), rule = {Register::other};
                break;
            case val_expression:
                code.block(), rule = {Register::other};
                break;
            case expression: {
                Bytes operations = code.block();
                const bool is_at_it =
                    from_frame_pointer(operations) == 0 && operations.next == operations.end;
                rule = {is_at_it ? Register::at_frame_pointer : Register::other};
                break;
            }
            default:
                return false;
        }
        return true;
    }

    // Unsigned, so that a number from a damaged table may overflow.
    int64_t in_bytes(uint64_t units) const { return static_cast<int64_t>(units * data_unit_); }

    // For an expression that starts by adding to the frame pointer.
    static std::optional<int64_t> from_frame_pointer(Bytes& operations) {
        if (has_back_chain || operations.fixed() != static_cast<uint8_t>(op_breg0 + frame_register))
            return std::nullopt;
        return operations.signed_number();
    }

    uint64_t code_unit_ = 1;
    int64_t data_unit_ = 1;
    uint64_t return_register_ = 0;
    uintptr_t left_ = 0;  // bytes up to the address
    bool has_arrived_ = false;
    Row row_;
    Row initial_;
    std::array<Row, 4> remembered_;
    size_t depth_ = 0;
};

FrameRule::Base base_of(const Row& row) {
    const auto saved = row.frame_pointer.is;
    if (row.return_address.is == Row::Register::lost) return FrameRule::outermost;
    if (row.return_address.is != Row::Register::at_offset) return FrameRule::unknown;
    if (row.cfa_is == Row::loaded && saved == Row::Register::at_frame_pointer) return FrameRule::realigned;
    if (row.cfa_is != Row::sum || (saved != Row::Register::unchanged && saved != Row::Register::at_offset))
        return FrameRule::unknown;
    if (row.cfa_register == stack_register) return FrameRule::stack_pointer;
    if (row.cfa_register == frame_register) return FrameRule::frame_pointer;
    return has_back_chain ? FrameRule::back_chain : FrameRule::unknown;
}

}  // namespace

FrameRule FrameRule::at(uintptr_t return_address, unsigned tag) {
    // The return address itself may belong to the next function.
    const uintptr_t call = return_address - 1;
    dwarf_eh_bases bases{};
    const uint8_t* fde = _Unwind_Find_FDE(reinterpret_cast<void*>(call), &bases);
    const std::optional<Row> row =
        fde != nullptr ? Program().row_at(fde, call - reinterpret_cast<uintptr_t>(bases.function))
                       : std::nullopt;
    const FrameRule without_caller(unknown | tag << 3);
    if (!row) return without_caller;

    const int64_t slot = row->return_address.offset;
    const bool saves = row->frame_pointer.is == Row::Register::at_offset;
    FrameRule rule(base_of(*row) | tag << 3);
    int64_t saved = 0;
    const bool fits = rule.set(return_field, slot) && rule.set(offset_field, row->cfa_offset) &&
                      (!saves || (!__builtin_sub_overflow(row->frame_pointer.offset, slot, &saved) &&
                                  rule.set(saved_field, saved)));
    return fits ? rule : without_caller;
}

}  // namespace rankscope
