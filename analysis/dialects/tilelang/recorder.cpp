#include "analysis/dialects/tilelang/recorder.h"

#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/evaluate/operators.h"

namespace tilescope::tilelang {
namespace {

bool within(Range inner, Range outer)
{
    return inner.begin >= outer.begin && inner.end <= outer.end;
}

Formula conditionOf(const Value& value, bool truth)
{
    return Formula(truth ? formulaText(value) : '(' + formulaText(value) + " == 0)");
}

} // namespace

QString formulaText(const Value& value)
{
    return value.formula().isEmpty() ? "?" : value.formula();
}

Value runTimeValue(const QString& text, const QString& formula)
{
    return Unknown{.text = text, .code = {}, .formula = formula};
}

int Recorder::siteOf(Node node)
{
    m_places.push_back(node.range());
    return static_cast<int>(m_places.size()) - 1;
}

int Recorder::bufferFor(const Tensor& tensor)
{
    if (!m_buffers.contains(&tensor)) {
        const auto index = static_cast<int>(program().buffers.size());
        Shape shape;
        for (const Value& size : tensor.shape.value_or(std::vector<Value>()))
            shape.push_back(size.size());
        program().buffers.push_back({tensor.name, m_declarations.value(&tensor), shape, tensor.dtype.dtype(),
                                     tensor.scope, index, tensor.name.isEmpty() || tensor.isReducer,
                                     tensor.isScalarVariable});
        m_buffers.insert(&tensor, index);
    }
    return m_buffers[&tensor];
}

Program::Operation& Recorder::add(const QString& name, Node node)
{
    return program().operations.emplace_back(Program::Operation{name, siteOf(node), m_control});
}

Rebindings::Place Recorder::place()
{
    return {m_evaluator.scope(), program(), m_control, [this](Node node) { return siteOf(node); }};
}

void Recorder::beginning(Node statement)
{
    m_statements.push_back({statement, programs.empty() ? 0 : program().operations.size()});
}

void Recorder::completed(Node statement)
{
    if (isRecording() && (statement.is(Kind::Break) || statement.is(Kind::Continue)))
        add("break_loop", statement);
    flush();
    m_statements.pop_back();
}

void Recorder::flush()
{
    if (!isRecording())
        return;
    Statement& statement = m_statements.back();
    if (!statement.accesses.empty() || statement.storesAnywhere || statement.calls.contains("if_then_else")) {
        Program::Operation& operation = add(statement.stores ? "store" : "bind", statement.node);
        for (Statement::Pending& pending : statement.accesses) {
            // A slice that is only given a name may be written through it.
            if (!statement.stores && pending.access.form == Access::Form::Tile)
                pending.access = {pending.access.buffer};
            else if (pending.access.form == Access::Form::Tile)
                pending.access.form = Access::Form::Element;
            operation.accesses.push_back(std::move(pending.access));
        }
        operation.calls = statement.calls;
        operation.mayWriteAnything = statement.storesAnywhere;
    }
    statement = {statement.node, program().operations.size()};
}

void Recorder::mention(Range range, const Value& value, int depth)
{
    if (value.tensor())
        m_statements.back().mentions.emplace_back(range, value.tensor());
    for (size_t i = 0; depth > 0 && value.sequence() && i < value.sequence()->items.size(); ++i)
        mention(range, value.sequence()->items[i], depth - 1);
    for (size_t i = 0; depth > 0 && value.record() && i < value.record()->entries.size(); ++i)
        mention(range, value.record()->entries[i].second, depth - 1);
}

void Recorder::used(Node name, const Value& value)
{
    constexpr int deepestContainer = 2;
    if (!isRecording() || value.as<Imported>())
        return;
    m_statements.back().names.insert(name.string());
    mention(name.range(), value, deepestContainer);
    rebindings.used(place(), name);
}

void Recorder::assigned(Node name, const Value* previous, const Value& value)
{
    if (!isRecording())
        return;
    Statement& statement = m_statements.back();
    rebindings.assigned(place(), name, previous, value, statement.names.contains(name.string()));
    if (const Tensor* variable = previous ? previous->tensor() : nullptr;
        variable && variable->isScalarVariable && !value.tensor()) {
        Access access{bufferFor(*variable), Access::Form::Element, {Formula("0")}, {Formula("1")}, true};
        if (statement.names.contains(name.string()))
            statement.accesses.push_back({name.range(), 0, access});
        std::swap(access.reads, access.writes);
        statement.accesses.push_back({name.range(), 0, access});
        statement.stores = true;
    }
}

std::optional<Value> Recorder::indexed(Node node, const Value& object, const std::vector<Subscript>& indices,
                                       bool isStore)
{
    if (!isRecording())
        return std::nullopt;
    Statement& statement = m_statements.back();
    const Tensor* tensor = object.tensor();
    statement.storesAnywhere = statement.storesAnywhere || (isStore && object.isUnknown());
    if (!tensor)
        return std::nullopt;

    Access access{bufferFor(*tensor)};
    if (tensor->shape && tensor->shape->size() == indices.size()) {
        access = {access.buffer, Access::Form::Element, {}, {}, !isStore, isStore};
        for (size_t axis = 0; axis < indices.size(); ++axis) {
            const auto& [start, stop] = indices[axis];
            const Value first = start.isNone() ? qint64{0} : start;
            const Value end = stop && stop->isNone() ? (*tensor->shape)[axis] : stop.value_or(Value());
            access.start.emplace_back(formulaText(first));
            access.extent.emplace_back(stop ? lengthOfSlice(formulaText(first), formulaText(end)) : Formula("1"));
            access.form = stop ? Access::Form::Tile : access.form;
        }
    }
    m_regions.push_back(access);
    const auto handle = static_cast<int>(m_regions.size());
    statement.accesses.push_back({node.range(), handle, std::move(access)});
    statement.stores = statement.stores || isStore;
    return Unknown{.text = node.string().simplified(), .code = {}, .formula = "?", .handle = handle};
}

void Recorder::guarded(Node part, const Value& condition, bool truth)
{
    if (!isRecording())
        return;
    Statement& statement = m_statements.back();
    statement.calls.append("if_then_else");
    // What a lambda or a macro touches stands elsewhere in the text, so it may or may not be in this part.
    for (Statement::Pending& pending : statement.accesses) {
        if (within(pending.range, part.range()))
            pending.access.guards.push_back(conditionOf(condition, truth));
        else if (!part || !within(pending.range, statement.node.range()))
            pending.access.guards.emplace_back();
    }
    for (size_t i = statement.firstOperation; i < program().operations.size(); ++i) {
        for (Access& access : program().operations[i].accesses)
            access.guards.emplace_back();
    }
}

bool Recorder::isRunTimeLoop(Node loop) const
{
    return isRecording() && m_nextLoop.call && loop[Field::Right] == m_nextLoop.call;
}

Value Recorder::entering(Node header, const Value& condition, bool truth)
{
    flush();
    m_outerControls.push_back(m_control);
    if (m_launchDepth == 0)
        return header == m_nextLaunch.first ? enterLaunch() : Value();
    if (isRunTimeLoop(header))
        return enterLoop(header);

    Control control{Control::Form::Branch, siteOf(header)};
    if (header.is(Kind::If) || header.is(Kind::Elif)) {
        control.condition = conditionOf(condition, truth);
        control.isDoubtful = !condition.isRunTime();
        control.other = truth ? Program::top : m_branches.value(header.range().begin, Program::top);
        m_branches.insert(header.range().begin, static_cast<int>(program().controls.size()));
    } else if (header.is(Kind::For) || header.is(Kind::While)) {
        control.form = Control::Form::Serial;
        control.isIrregular = control.isDoubtful = true;
    } else {
        control.condition = Formula("(threadIdx.x == ?)"); // as `with T.ws(...)` is
        control.isDoubtful = true;
    }
    enter(std::move(control));
    return {};
}

void Recorder::leaving()
{
    m_control = m_outerControls.back();
    if (m_outerControls.size() == m_launchDepth) {
        m_launchDepth = 0;
        // With the evaluator out of steps, later writes are missing.
        if (m_evaluator.isExhausted())
            programs.pop_back();
    }
    m_outerControls.pop_back();
}

void Recorder::enter(Control control)
{
    control.parent = std::exchange(m_control, static_cast<int>(program().controls.size()));
    program().controls.push_back(std::move(control));
}

Value Recorder::enterLaunch()
{
    const auto [call, launch] = std::exchange(m_nextLaunch, {});
    programs.push_back({siteOf(call), launch.grid, launch.block});
    m_launchDepth = m_outerControls.size();
    m_buffers.clear();
    m_regions.clear();
    rebindings.forgetLaunch();
    for (Statement& statement : m_statements)
        statement.firstOperation = 0;

    std::vector<Value> indices;
    for (const Node argument : call[Field::Arguments].children()) {
        if (argument.is(Kind::Splat))
            return {};
        if (!argument.is(Kind::KeywordArgument) && indices.size() < 3)
            indices.push_back(runTimeValue("?", "blockIdx." + QStringLiteral("xyz").mid(std::ssize(indices), 1)));
    }
    return indices.size() == 1 ? indices.front() : m_evaluator.makeSequence(std::move(indices), true);
}

Value Recorder::enterLoop(Node loop)
{
    const NextLoop next = std::exchange(m_nextLoop, {});
    const Node target = loop[Field::Left];
    const Node::List names = target.is(Kind::Identifier) ? Node::List{target} : target.children();
    const int site = siteOf(next.call);
    std::vector<Value> variables;
    for (const auto& [start, extent, step] : next.axes) {
        Control control = next.form;
        const bool isStrided = step.integer() != 1;
        const Node name = names.value(std::ssize(variables));
        control.variable = (name.is(Kind::Identifier) ? name.string() : "v") + (isStrided ? "_step" : "");
        while (std::ranges::any_of(program().around(m_control),
                                   [&](int outer) { return program().controls[outer].variable == control.variable; }))
            control.variable += '_';
        control.site = site;
        control.start = Formula(isStrided ? "0" : formulaText(start));
        control.extent = Formula(formulaText(extent));
        const Value counter = runTimeValue(control.variable, control.variable);
        variables.push_back(
            isStrided ? applyBinary(m_evaluator, "+", applyBinary(m_evaluator, "*", counter, step), start) : counter);
        enter(std::move(control));
    }
    return variables.size() == 1 && names.size() == 1 && target.is(Kind::Identifier)
               ? variables.front()
               : m_evaluator.makeSequence(std::move(variables), true);
}

} // namespace tilescope::tilelang
