#include "tools/counters/evaluator.hpp"

#include <muParser.h>

#include <memory>

namespace rankscope::tools {

void rankscope_compile_formula(const std::string& expression, size_t variables, Evaluate& result) try {
    struct Compiled {
        mu::Parser parser;
        std::vector<double> values;
    };
    const auto compiled = std::make_shared<Compiled>();
    compiled->values.resize(variables);
    for (size_t index = 0; index < variables; ++index) {
        compiled->parser.DefineVar(std::string("e").append(std::to_string(index)), &compiled->values[index]);
    }
    compiled->parser.SetExpr(expression);
    compiled->parser.Eval();  // which is when it parses
    result = [compiled](const std::vector<double>& values) {
        std::copy(values.begin(), values.end(), compiled->values.begin());
        return compiled->parser.Eval();
    };
} catch (const mu::ParserError& error) {
    throw std::runtime_error(error.GetMsg());
}

}  // namespace rankscope::tools
