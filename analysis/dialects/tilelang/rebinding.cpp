#include "analysis/dialects/tilelang/rebinding.h"

#include "analysis/base/format.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

class Text {
    Q_DECLARE_TR_FUNCTIONS(Rebindings)
};

/// The innermost loop or branch of the device around `control` that is not also around `earlier`.
int enteredSince(const Program& program, int control, int earlier, bool isLoop)
{
    for (; control != Program::top && !program.isInside(earlier, control); control = program.controls[control].parent) {
        const Program::Control& each = program.controls[control];
        if (each.isDoubtful)
            break;
        if (each.isLoop() == isLoop)
            return control;
    }
    return Program::top;
}

std::optional<qint64> iterationsAround(const Program& program, int control)
{
    Shape extents;
    for (const int index : program.around(control)) {
        if (const Program::Control& each = program.controls[index]; each.isLoop())
            extents.push_back({each.extent.constant(), {}});
    }
    return elementCount(extents);
}

} // namespace

void Rebindings::assigned(const Place& place, Node name, const Value* previous, const Value& value, bool usesItself)
{
    const std::pair key{place.scope, name.string()};
    const bool wasBound = previous || m_bindings.contains(key);
    const Binding earlier = std::exchange(m_bindings[key], {place.control, name});
    // In an `else`, the evaluator has gone back to the value from before the `if`, which tracing does not.
    const bool followsOtherSide = place.program.areExclusive(earlier.control, place.control);
    const bool isSame = !followsOtherSide && previous && equal(*previous, value) == true;
    if (!value.number() || !wasBound || isSame || key.second == "_" || (previous && previous->tensor()))
        return;
    if (!followsOtherSide && !place.program.isInside(place.control, earlier.control))
        return; // the name is only being used again

    const int branch = enteredSince(place.program, place.control, earlier.control, false);
    const int loop = enteredSince(place.program, place.control, earlier.control, true);
    if (branch != Program::top) {
        m_bindings[key] = {place.control, name, value.text(), branch};
    } else if (loop != Program::top && usesItself && previous && previous->number()) {
        findings.push_back(
            {place.siteOf(name),
             Severity::Warning,
             codes::constantRebound,
             Text::tr("%1 is a Python constant, and this loop's body is traced only once, so it goes from %2 to %3 in "
                      "every iteration and never further. Compute it from the loop's variable, or use T.alloc_var.")
                 .arg(key.second, previous->text(), value.text()),
             {{place.program.controls[loop].site, Text::tr("this loop runs on the device")}}});
    }
}

void Rebindings::used(const Place& place, Node name)
{
    const auto binding = m_bindings.find({place.scope, name.string()});
    if (binding == m_bindings.end() || binding->constant.isEmpty()
        || place.program.isInside(place.control, binding->branch))
        return;
    const Program::Control& branch = place.program.controls[binding->branch];
    const int site = place.siteOf(binding->name);
    const int use = place.siteOf(name);
    const auto count = iterationsAround(place.program, place.control);
    const QString effect = count > 1 ? Text::tr("all %1 values that line %2 reads are %3")
                                           .arg(formatCount(*count), lineMark(use), binding->constant)
                                     : Text::tr("line %1 always reads %2").arg(lineMark(use), binding->constant);
    Finding finding{site,
                    Severity::Warning,
                    codes::constantRebound,
                    Text::tr("%1 = %2 takes effect whatever the condition, because a Python constant is bound while "
                             "the kernel is traced: %3. Use T.if_then_else, T.max or T.min, or T.alloc_var.")
                        .arg(name.string(), binding->constant, effect),
                    {{branch.site, Text::tr("this condition is known only on the device")},
                     {use, Text::tr("%1 is read here").arg(name.string())}}};
    if (binding->control == binding->branch && branch.other == Program::top
        && place.program.isInside(place.control, branch.parent))
        finding.remedies = {{{{Change::Form::Select, branch.site}}}};
    findings.push_back(std::move(finding));
    binding->constant.clear();
}

} // namespace tilescope::tilelang
