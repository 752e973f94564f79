#include "analysis/model/program.h"

namespace tilescope {

const Program::Access* Program::Operation::tile(int index) const
{
    for (const Access& access : accesses) {
        if (access.form == Access::Form::Tile && index-- == 0)
            return &access;
    }
    return nullptr;
}

const Program::Access* Program::Operation::written() const
{
    const auto found = std::ranges::find_if(accesses, &Access::writes);
    return found == accesses.end() ? nullptr : &*found;
}

std::vector<int> Program::around(int control) const
{
    std::vector<int> chain;
    for (; control != top; control = controls[control].parent)
        chain.push_back(control);
    std::ranges::reverse(chain);
    return chain;
}

bool Program::isInside(int control, int outer) const
{
    while (control != outer && control != top)
        control = controls[control].parent;
    return control == outer;
}

int Program::outermost(int control, Control::Form form) const
{
    int found = top;
    for (; control != top; control = controls[control].parent)
        found = controls[control].form == form ? control : found;
    return found;
}

bool Program::isDoubtful(const Operation& operation) const
{
    return std::ranges::any_of(around(operation.control), [this](int control) { return controls[control].isDoubtful; });
}

bool Program::dependsOnThread(int control) const
{
    return std::ranges::any_of(around(control), [this](int each) {
        return !controls[each].isLoop() && !controls[each].condition.names().filter("threadIdx.").isEmpty();
    });
}

bool Program::areExclusive(int first, int second) const
{
    const auto isElseOf = [this](int one, int other) {
        return std::ranges::any_of(around(one), [&](int control) {
            return controls[control].other != top && isInside(other, controls[control].other);
        });
    };
    return isElseOf(first, second) || isElseOf(second, first);
}

QString Program::describe(const Access& access) const
{
    const Buffer& buffer = bufferOf(access);
    QStringList parts;
    for (size_t axis = 0; axis < access.start.size(); ++axis) {
        const QString start = access.start[axis].text();
        const auto first = access.start[axis].constant();
        const auto extent = access.extent[axis].constant();
        if (extent == 1)
            parts.append(start);
        else if (first == 0 && extent && axis < buffer.shape.size() && extent == buffer.shape[axis].value)
            parts.append(":");
        else if (first && extent)
            parts.append(start + ':' + QString::number(*first + *extent));
        else
            parts.append(start + " : " + start + " + " + access.extent[axis].text());
    }
    return parts.count(":") == parts.size() ? buffer.name : buffer.name + '[' + parts.join(", ") + ']';
}

std::vector<qint64> Program::sizesOf(const Access& access)
{
    std::vector<qint64> sizes;
    for (const Formula& extent : access.extent) {
        if (extent.constant() <= 0)
            return {};
        sizes.push_back(*extent.constant());
    }
    return sizes;
}

} // namespace tilescope
