#include "config/formula.hpp"

#include <strings.h>

#include <cctype>
#include <charconv>

namespace rankscope::config {
namespace {

constexpr size_t longest_formula = 1000;

bool is_letter(char letter) {
    return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

// A hyphen before a letter belongs to the name, as in page-faults.
size_t bare_name_length(std::string_view text) {
    size_t length = 0;
    for (; length < text.size(); ++length) {
        const char letter = text[length];
        const bool joins = letter == '-' && length + 1 < text.size() && is_letter(text[length + 1]);
        if (!is_letter(letter) && !is_digit(letter) && letter != ':' && letter != '.' && !joins) break;
    }
    return length;
}

// Takes an event or a number from the start of `rest`, and returns its length, or 0 if there is none.
size_t take_operand(std::string_view rest, Formula& formula) {
    if (is_digit(rest[0]) || rest[0] == '.') {
        double number = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        if (error != std::errc()) return 0;
        formula.expression.append(rest.substr(0, end - rest.data()));
        return static_cast<size_t>(end - rest.data());
    }
    const bool quoted = rest[0] == '\'' || rest[0] == '"';
    const size_t end = quoted ? rest.find(rest[0], 1) : bare_name_length(rest);
    if (end == std::string_view::npos || (!quoted && !is_letter(rest[0]))) return 0;
    formula.expression += 'e';
    formula.expression += std::to_string(formula.events.size());
    formula.events.emplace_back(quoted ? rest.substr(1, end - 1) : rest.substr(0, end));
    return quoted ? end + 1 : end;
}

}  // namespace

bool is_wall_time(const std::string& operand) {
    return strcasecmp(operand.c_str(), "wall-time") == 0;
}

Formula parse_formula(const std::string& name, const Text& text) {
    const auto fault = [&](const std::string& cause) {
        return Error(text.place, "formula '" + name + "': " + cause);
    };
    if (text.value.size() > longest_formula) throw fault("it may have at most 1000 characters");
    Formula formula{name, text, {}, {}};
    bool wants_operand = true;
    bool negated = false;
    std::vector<bool> open;  // for each parenthesis, whether it is that of min or max
    for (std::string_view rest = text.value; !rest.empty();) {
        const char next = rest[0];
        size_t length = 1;
        if (std::isspace(static_cast<unsigned char>(next)) != 0) {
            // Spaces only separate.
        } else if (wants_operand && (next == '(' || (next == '-' && !negated))) {
            negated = next == '-';
            if (next == '(') open.push_back(false);
            formula.expression += next;
        } else if (wants_operand && (rest.starts_with("min(") || rest.starts_with("max("))) {
            length = 4;
            negated = false;
            open.push_back(true);
            formula.expression += rest.substr(0, length);
        } else if (wants_operand) {
            length = take_operand(rest, formula);
            if (length == 0) throw fault("expected an event or a number at \"" + std::string(rest) + '"');
            wants_operand = negated = false;
        } else if (std::string_view("+-*/^").find(next) != std::string_view::npos ||
                   (!open.empty() && (next == ')' || (next == ',' && open.back())))) {
            if (next == ')') open.pop_back();
            wants_operand = next != ')';
            formula.expression += next;
        } else {
            throw fault("expected one of + - * / ^ at \"" + std::string(rest) + '"');
        }
        rest.remove_prefix(length);
    }
    if (wants_operand) throw fault("it ends where an event or a number should follow");
    if (!open.empty()) throw fault("a ')' is missing");
    if (formula.events.empty()) throw fault("it names no event");
    return formula;
}

}  // namespace rankscope::config
