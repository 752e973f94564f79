#include "debugger/engine/device_code.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/dialects.h"
#include "analysis/runtime/jobs/variant.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {
namespace {

bool isStatement(const QByteArray& code)
{
    // Braces, directives and declarations with no value have no instructions.
    static const QRegularExpression inert(
        R"(^(?:[{}#].*|//.*|(?!return|break|continue|goto)[\w:<>,*() ]*[\w>*] \w+(?:\[.*\])?;)?$)");
    return !QString::fromUtf8(code).contains(inert);
}

QByteArray withoutNumbers(QByteArray code)
{
    return code.removeIf([](char c) { return c >= '0' && c <= '9'; });
}

} // namespace

DeviceCodePtr DeviceCode::fromReport(const QJsonObject& report)
{
    const auto dialect = std::ranges::find(dialects(), report["dialect"].toString(), &Dialect::name);
    if (dialect == dialects().end())
        return nullptr;
    Variant variant;
    variant.dialect = *dialect;
    Compiled compiled;
    for (const QJsonValue json : report["events"].toArray()) {
        if (const auto event = probe::decode(json.toObject()))
            applyEvent(variant, *event, compiled);
    }
    const auto storage = readEach(report["storage"], [](const QJsonValue& each) {
        return Storage{each["name"].toString(),
                       each["launch"].isDouble() ? std::optional(each["launch"].toInt()) : std::nullopt};
    });
    return compiled.listing("cuda")
               ? std::make_shared<const DeviceCode>(report["file"].toString(), std::move(compiled), storage)
               : nullptr;
}

DeviceCode::DeviceCode(QString file, Compiled compiled, std::vector<Storage> storage)
    : m_file(std::move(file)),
      m_compiled(std::move(compiled)),
      m_listing(m_compiled.listing("cuda")),
      m_storage(std::move(storage))
{
    if (m_storage.size() != m_compiled.buffers.size()) {
        m_storage.clear();
        for (const CompiledBuffer& buffer : m_compiled.buffers)
            m_storage.push_back({buffer.name});
    }
    for (Site& site : m_compiled.sites) {
        for (Location& frame : site)
            frame.file = QFileInfo::exists(frame.file) ? QFileInfo(frame.file).canonicalFilePath() : frame.file;
    }
    std::vector<int> open;
    for (const QByteArray& text : m_listing->text.split('\n')) {
        Line& line = m_lines.emplace_back(Line{text.trimmed()});
        if (line.code.startsWith('}') && !open.empty()) {
            line.opener = open.back();
            open.pop_back();
        }
        line.depth = static_cast<int>(open.size());
        const int outermost = open.empty() ? line.opener : open.front();
        line.kernel = outermost > 0 && at(outermost).code.contains("__global__") ? outermost : 0;
        line.hasCode = line.kernel > 0 && isStatement(line.code);
        if (line.code.endsWith('{'))
            open.push_back(static_cast<int>(m_lines.size()));
    }
    for (const int site : std::set(m_listing->sites.begin(), m_listing->sites.end())) {
        const bool isLoop = std::ranges::count(m_compiled.loops, site, &CompiledLoop::site) > 0;
        for (const int line :
             isLoop || !isSurrounding(site) ? entries([site](int other) { return other == site; }) : std::vector<int>())
            m_lines[line - 1].isEntry = !isLoop || !isInsideItsOwnLoop(line);
    }
}

/// The compiler may split one loop into several, one inside another.
bool DeviceCode::isInsideItsOwnLoop(int line) const
{
    for (int number = line, depth = at(line).depth; number > at(line).kernel; --number) {
        if (at(number).depth < depth && at(number).isLoop() && siteAt(number) == siteAt(line))
            return true;
        depth = std::min(depth, at(number).depth);
    }
    return false;
}

const Site& DeviceCode::pythonAt(int line) const
{
    return m_compiled.sites[line > 0 && line <= std::ssize(m_lines) ? siteAt(line) : 0];
}

const CompiledLaunch* DeviceCode::launchAt(int line) const
{
    const int signature = line > 0 && line <= std::ssize(m_lines) ? at(line).kernel : 0;
    const auto found = std::ranges::find_if(m_compiled.launches, [&](const CompiledLaunch& launch) {
        return signature > 0 && at(signature).code.contains(' ' + launch.symbol.toUtf8() + '(');
    });
    return found == m_compiled.launches.end() ? nullptr : &*found;
}

/// What the compiler adds between statements (barriers, waits) has the site of the loop or the launch around them.
bool DeviceCode::isSurrounding(int site) const
{
    for (int line = 1; line <= std::ssize(m_lines); ++line) {
        if (at(line).depth == 0 && siteAt(line) == site)
            return true; // the function's own
    }
    return site == 0 || std::ranges::count(m_compiled.loops, site, &CompiledLoop::site) > 0
           || std::ranges::count(m_compiled.launches, site, &CompiledLaunch::site) > 0;
}

std::vector<int> DeviceCode::entries(const std::function<bool(int site)>& belongs) const
{
    std::vector<int> found;
    QHash<int, bool> surrounds;
    const auto isAround = [&](int site) {
        return surrounds.contains(site) ? surrounds[site] : *surrounds.insert(site, isSurrounding(site));
    };
    int depth = -1; // of the execution that is under way, if any
    bool wasInterrupted = false;
    int fallback = 0;
    for (int number = 1; number <= std::ssize(m_lines); ++number) {
        const Line& line = at(number);
        const int site = siteAt(number);
        if (!belongs(site)) {
            const bool endsIt = (line.opener > 0 && line.depth < depth) || (line.hasCode && !isAround(site));
            depth = endsIt ? -1 : depth;
            wasInterrupted = wasInterrupted || line.hasCode;
            continue;
        }
        if (!line.hasCode)
            continue;
        fallback = fallback == 0 ? number : fallback;
        // A pipeline's epilogue repeats a statement with only a wait in between.
        const bool startsAgain =
            depth >= 0 && wasInterrupted && withoutNumbers(line.code) == withoutNumbers(at(found.back()).code);
        if (isAround(site) ? line.isLoop() && (depth < 0 || line.depth <= depth) : depth < 0 || startsAgain) {
            found.push_back(number);
            depth = line.depth;
        }
        wasInterrupted = false;
    }
    return found.empty() && fallback > 0 ? std::vector{fallback} : found;
}

std::vector<int> DeviceCode::entriesOf(const QString& pythonFile, int pythonLine) const
{
    const QString file = QFileInfo::exists(pythonFile) ? QFileInfo(pythonFile).canonicalFilePath() : pythonFile;
    return entries([&](int site) {
        return std::ranges::any_of(m_compiled.sites[site], [&](const Location& frame) {
            return frame.line == pythonLine && frame.file == file;
        });
    });
}

std::vector<int> DeviceCode::kernelEntries() const
{
    std::vector<int> found;
    for (int number = 1; number <= std::ssize(m_lines); ++number) {
        if (at(number).hasCode && (found.empty() || at(found.back()).kernel != at(number).kernel))
            found.push_back(number);
    }
    return found;
}

/// Goes on until a stop that cannot be passed by. `depth` is that of the innermost block that is sure to be running.
void DeviceCode::walk(int from, int depth, const std::function<bool(int, bool)>& isStop,
                      const std::function<bool(int)>& loopsBack, bool isLoopedBack, std::set<int>& found) const
{
    bool mayJump = false;
    std::vector<bool> areSure; // for each block entered since: a bare one always runs
    for (int number = from; number <= std::ssize(m_lines) && at(number).kernel > 0; ++number) {
        const Line& line = at(number);
        if (line.opener > 0 && line.depth < depth) {
            if (isLoopedBack)
                return;
            depth = line.depth;
            if (at(line.opener).isLoop() && loopsBack(line.opener))
                walk(line.opener + 1, depth + 1, isStop, loopsBack, true, found);
        }
        areSure.resize(static_cast<size_t>(std::max(line.depth - depth, 0)));
        if (line.hasCode && isStop(number, isLoopedBack)) {
            found.insert(number);
            if (!mayJump && std::ranges::count(areSure, false) == 0)
                return;
        }
        if (line.code.endsWith('{'))
            areSure.push_back(line.code == "{");
        mayJump = mayJump || line.code == "break;" || line.code == "continue;";
    }
}

std::set<int> DeviceCode::nextStatements(int line) const
{
    std::set<int> found;
    if (line <= 0 || line > std::ssize(m_lines))
        return found;
    const int own = siteAt(line);
    bool isInSerial = false;
    const auto isStop = [&](int number, bool isLoopedBack) {
        return at(number).isEntry && (!isLoopedBack || isInSerial || siteAt(number) != own);
    };
    // A parallel loop is stepped through once. Going round one that the compiler made is still the same statement.
    const auto loopsBack = [&](int opener) {
        const auto loop = std::ranges::find(m_compiled.loops, siteAt(opener), &CompiledLoop::site);
        isInSerial = loop != m_compiled.loops.end() && !loop->layout;
        return isInSerial || loop == m_compiled.loops.end();
    };
    walk(line + 1, at(line).depth, isStop, loopsBack, false, found);
    return found;
}

std::set<int> DeviceCode::nextLines(int line) const
{
    std::set<int> found;
    if (line > 0 && line <= std::ssize(m_lines))
        walk(
            line + 1, at(line).depth, [](int, bool) { return true; }, [](int) { return true; }, false, found);
    return found;
}

} // namespace tilescope
