#include "tests/support/debugging.h"
#include "debugger/gdb/gdb.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <csignal>

namespace tilescope::test {
namespace {

constexpr auto hostPython = R"(import tilelang.language as T
@T.prim_func
def main():
    tile = T.alloc_shared((2, 4), "float32")
    acc = T.alloc_fragment((2, 2), "float32")
    T.clear(acc)
    for k in T.serial(3):
        T.fill(tile, k)
        if k == 1:
            T.fill(acc, k)
        T.gemm(tile, tile, acc)
    T.copy(acc, acc)
)";

/// The fragment is stored transposed, and the second row of each stage of the shared tile is swizzled.
constexpr auto hostFacts = R"json([
  {"event": "stage", "stage": "shapes", "loops": [{"site": 7, "extent": 3}], "launches": [{"site": 3, "grid": [1, 1, 1], "block": [1, 1, 1]}],
   "buffers": [{"name": "tile", "site": 4, "shape": [2, 4], "dtype": "float32", "scope": "shared.dyn"},
               {"name": "acc", "site": 5, "shape": [2, 2], "dtype": "float32", "scope": "local.fragment"}]},
  {"event": "stage", "stage": "layouts", "launches": [{"block": [1, 1, 1]}], "buffers": [
    {"name": "tile", "site": 4, "shape": [2, 2, 4], "layout": {"shape": [2, 2, 4], "index": ["i0", "i1", "(i2 ^ i1)"], "index_shape": [2, 2, 4]}},
    {"name": "acc", "site": 5, "shape": [2, 2], "layout": {"shape": [2, 2], "index": ["((i1 * 2) + i0)"], "index_shape": [4], "thread": "0", "threads": 1}}]},
  {"event": "stage", "stage": "source", "launches": [{"site": 3, "symbol": "main_kernel", "shared": [{"name": "tile", "shape": [16], "bits": 32, "offset": 0}]}]}
])json";

QString buildHostProgram(const QString& script)
{
    const QByteArray source = readFile(sourcePath("tests/data/programs/host_kernel.txt"));
    const QString file = writeFile("host/kernel.cu", source);
    QJsonArray sites{QJsonValue(QJsonArray())};
    for (int line = 1; line <= 12; ++line)
        sites.append(QJsonArray{QJsonValue(QJsonArray{script, line})});
    QJsonArray origins;
    QStringList lines;
    for (const QString& line : QString::fromUtf8(source).split('\n')) {
        const auto match = QRegularExpression(R"( // (\d+)$)").match(line);
        origins.append(match.captured(1).toInt());
        lines.append(line.chopped(match.capturedLength()));
    }

    QJsonArray events = QJsonDocument::fromJson(hostFacts).array();
    const auto add = [&events](int index, const char* key, const QJsonValue& value) {
        QJsonObject event = events[index].toObject();
        event[key] = value;
        events[index] = event;
    };
    add(0, "sites", sites);
    add(2, "listings", QJsonArray{QJsonObject{{"kind", "cuda"}, {"text", lines.join('\n')}, {"sites", origins}}});
    const QString report =
        writeFile("host/report", QJsonDocument({{"dialect", "tilelang"}, {"file", file}, {"events", events}}).toJson());
    QString program = QFileInfo(file).path() + "/program";
    if (QProcess::execute("c++", {"-g", "-w", "-x", "c++", "-DREPORT=\"" + report + '"', file, "-o", program}) != 0)
        qFatal("Cannot build the host program");
    return program;
}

} // namespace

Debugged::Debugged()
{
    connect(this, &Session::programPrinted, this, [this](const QString& text) { output += text; });
    connect(this, &Session::noticed, this, [this](const QString& text) { notices += text + '\n'; });
    connect(this, &Session::ended, this, [this](int code) { status = code; });
}

bool Debugged::waitForStop()
{
    return QTest::qWaitFor([this] { return state() != State::Running; }, patience) && state() == State::Stopped;
}

bool Debugged::waitForEnd()
{
    return QTest::qWaitFor([this] { return state() != State::Running; }, patience) && state() == State::Idle;
}

int Debugged::pythonLine() const
{
    const Site python = stop().place.python();
    return python.empty() ? 0 : python.back().line;
}

std::vector<TileSource> Debugged::tiles()
{
    return answerTo<std::vector<TileSource>>([this](const auto& answer) { listTiles(*this, answer); });
}

QString Debugged::valueOf(const QString& expression)
{
    return answerTo<Variable>([&](const auto& answer) { inspector().evaluate(expression, answer); }).value;
}

std::vector<Variable> Debugged::locals()
{
    return answerTo<std::vector<Variable>>([this](const auto& answer) { inspector().locals(answer); });
}

QString Debugged::said(const QString& command)
{
    return answerTo<QString>([&](const auto& answer) { console(command, answer); });
}

LiveTile Debugged::tile(const QString& name, int stage)
{
    for (const TileSource& source : tiles()) {
        if (source.name == name && source.stage == stage)
            return answerTo<LiveTile>([&](const auto& answer) { readTile(*this, source, answer); });
    }
    qFatal("The stop has no tile %s", qPrintable(name));
}

Factors::Factors() : folder(QFileInfo(writeFile("factors/a.npy", {})).path())
{
    const QString program = "import numpy as np, sys\n"
                            "random = np.random.default_rng(0)\n"
                            "for name, shape in ('a', (1024, 128)), ('b', (128, 1024)):\n"
                            "    np.save(f'{sys.argv[1]}/{name}.npy', random.integers(-3, 4, shape).astype('f2'))";
    if (QProcess::execute(python(), {"-c", program, folder}) != 0)
        qFatal("NumPy cannot make the factors");
}

QString Factors::saved(const QString& expression) const
{
    const QString program = "import numpy as np, sys\n"
                            "a, b = (np.load(f'{sys.argv[1]}/{name}.npy').astype('f8') for name in 'ab')\n"
                            "value = np.ascontiguousarray(eval(sys.argv[2]))\n"
                            "np.save(sys.argv[1] + '/expected.npy', value)\n"
                            "value.tofile(sys.argv[1] + '/expected.raw')";
    if (QProcess::execute(python(), {"-c", program, folder, expression}) != 0)
        qFatal("NumPy cannot work out %s", qPrintable(expression));
    return folder + "/expected.npy";
}

std::vector<double> Factors::expected(const QString& expression) const
{
    saved(expression);
    const QByteArray bytes = readFile(folder + "/expected.raw");
    std::vector<double> values(static_cast<size_t>(bytes.size()) / sizeof(double));
    std::memcpy(values.data(), bytes.constData(), static_cast<size_t>(bytes.size()));
    return values;
}

LaunchSettings hostLaunch(const QString& mode)
{
    static const QString script = writeFile("host/it's a kernel.py", hostPython);
    static const QString program = buildHostProgram(script);
    return {.script = script, .arguments = {mode}, .python = program, .cudaGdb = "gdb"};
}

LaunchSettings extensionLaunch()
{
    static const QString script = [] {
        const QString source = writeFile("extension/native.cpp", R"(static int square(int value) {
    return value * value;
}

extern "C" int next_to_square(int value) {
    int squared = square(value);
    return squared + 1;
}
)");
        if (QProcess::execute("g++", {"-g", "-shared", "-fPIC", source, "-o", QFileInfo(source).path() + "/native.so"}))
            qFatal("The extension cannot be built");
        return writeFile("extension/计算.py", R"(import ctypes, os
native = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "native.so"))

def call(value):
    return native.next_to_square(value)

total = 0
for number in range(4):
    total += call(number)
print("total", total)
)");
    }();
    return {.script = script, .python = python(), .cudaGdb = "gdb", .isHybrid = true};
}

qint64 debuggerOf(const Session& session)
{
    // Those of earlier runs may be waiting to be deleted.
    const QList<Gdb*> all = session.findChildren<Gdb*>();
    return all.isEmpty() ? 0 : all.back()->findChild<Process*>()->id();
}

bool killDebugger(const Session& session)
{
    // The number is 0 once the process has ended, and kill() would take that for the tests' own group.
    const auto pid = static_cast<pid_t>(debuggerOf(session));
    return pid > 0 && kill(pid, SIGKILL) == 0;
}

bool isAlive(qint64 pid)
{
    const QByteArray status = statusOf(pid);
    return !status.isEmpty() && !status.contains("zombie");
}

bool anyProcessHas(const QString& value)
{
    return std::ranges::any_of(QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs), [&](const QString& process) {
        QFile environment("/proc/" + process + "/environ");
        return environment.open(QIODevice::ReadOnly) && environment.readAll().contains(value.toUtf8() + '\0');
    });
}

} // namespace tilescope::test
