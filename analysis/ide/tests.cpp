#include "analysis/ide/tests.h"

#include "analysis/dialects/dialects.h"
#include "analysis/syntax/python_file.h"

namespace tilescope {
namespace {

void collectTests(Node scope, const QString& prefix, std::vector<Test>& tests)
{
    constexpr int deepestClass = 20;
    walk(scope, [&](Node node) {
        const Node definition = undecorated(node);
        const bool isClass = definition.is(Kind::Class);
        if (!isClass && !definition.is(Kind::Function))
            return !node.is(Kind::ExpressionStatement); // a test may stand under an `if`
        const Node name = definition[Field::Name];
        const bool isUnitTest = definition[Field::Superclasses].string().contains("TestCase");
        if (isClass ? name.text().starts_with("Test") || isUnitTest : name.text().starts_with("test")) {
            tests.push_back({prefix + name.string(), name.range(), node.range(), isClass});
            if (isClass && prefix.count("::") < deepestClass)
                collectTests(definition[Field::Body], prefix + name.string() + "::", tests);
        }
        return false;
    });
}

} // namespace

std::vector<Test> testsIn(const SourceFile& file)
{
    std::vector<Test> tests;
    if (file.python())
        collectTests(file.python()->root(), {}, tests);
    return tests;
}

std::optional<Test> testOn(const SourceFile& file, int line)
{
    std::optional<Test> found;
    for (const Test& test : testsIn(file)) {
        if (file.text().lineAt(test.range.begin) <= line && line <= file.text().lineAt(test.range.end))
            found = test;
    }
    return found;
}

bool isFileOfGpuTests(const Snapshot& snapshot)
{
    const QByteArray& text = snapshot.text().bytes();
    const ProjectPtr& project = snapshot.options.project;
    return (project ? project->isTestFile(snapshot.path) : Project().isTestFile(snapshot.path))
           && (text.contains("torch")
               || std::ranges::any_of(dialects(), [&text](const Dialect* dialect) { return dialect->mayBeIn(text); }));
}

} // namespace tilescope
