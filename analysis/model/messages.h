#pragma once

#include "analysis/algebra/algebra.h"
#include "analysis/model/api.h"
#include "analysis/model/compiled.h"
#include "analysis/target/target.h"

#include <variant>

/// What Tilescope and the probe say to each other. Only this file's implementation, and probe/base/protocol.py, know
/// the JSON.
namespace tilescope::probe {

/// Python code or a file's text, by name or path.
using Texts = QMap<QString, QString>;

struct Compile {
    QString path;
    QByteArray text;
    QStringList kernel;
    Texts arguments;
    Texts options;
    ScriptState state;
    QStringList unused;
    Target target;
    QStringList targetSpellings;
    Stage lastStage = Stage::Sass;
    Texts unsaved;
    bool expectsEdits = false;        ///< So a spare worker is worth warming up.
    bool listsConfigurations = false; ///< In place of compiling.
};

struct DryRun {
    QString path;
    std::optional<QString> test;
    QStringList arguments;
    Target target;
    Texts unsaved;
    std::optional<QStringList> wanted;   ///< The kernels that a run is for, if nobody asked for it.
    QMap<QString, QStringList> sought{}; ///< In a search: see Caller.
    QMap<QString, QStringList> remote{};
    Texts twins{};
    QString configured{};        ///< `FILE_NAME::PATH` of a kernel. The run ends once it has listed its configurations.
    Texts call{};                ///< The arguments of the launch that is meant.
    std::vector<Texts> points{}; ///< If there are any, it lists their grids in place of configurations.
};

struct ListTools {};
struct ListApi {};

struct Request {
    QString dialect;
    std::variant<ListTools, ListApi, Compile, DryRun> action;
    QStringList importRoots{};
    QStringList requirements{};
    bool isBackground = false;
};

struct Confinement {
    qint64 memoryBytes = qint64{16} << 30;
    QStringList writable; ///< Besides scratch space and the compilers' caches.
};

QJsonObject encode(qint64 id, const Request& request, const Confinement& confinement);
QJsonObject encodeCancel(qint64 id);
/// What `torch.cuda` should say of the target's model. Null for a target that is no GPU.
QJsonValue gpuProperties(const Target& target);

struct LinearLayout {
    Bases registers;
    Bases lanes;
    Bases warps;
};

struct StridedLayout {
    IntTuple shape;
    IntTuple stride;
};

struct Buffer {
    QString name;
    int site = 0;
    Shape shape;
    QString dtype;
    QString scope; ///< In the dialect's own words, as are the other scopes here.
    bool isParameter = false;
    QString label;
    std::variant<std::monostate, Layout, LinearLayout, StridedLayout> layout;
};

struct SharedBuffer {
    QString name;
    std::optional<qint64> bytes; ///< Or else the next two.
    Shape shape;
    int bits = 0;
    std::optional<qint64> offset;
    bool isStatic = true;
};

struct Launch {
    int site = 0;
    Shape grid; ///< Empty if not known, as is the block.
    Shape block;
    QString symbol;
    QString kernel;
    std::optional<qint64> dynamicSharedBytes;
    std::vector<SharedBuffer> shared;
    std::optional<Resources> resources;
    qint64 tensorColumns = 0;
};

/// What one statement became: a label, or what lowering left of it.
struct Instructions {
    struct Move {
        QString scope;
        bool isStore = false;
        int bits = 0;
    };

    int site = 0;
    QString label;
    std::vector<QStringList> calls;
    std::vector<Move> moves;
};

/// Its buffers' scopes are yet to be set.
struct RawProgram {
    Program program;
    QStringList scopes;
};

struct Started {
    qint64 processGroup = 0;
};

struct StageReached {
    Stage stage = Stage::None;
    std::optional<std::vector<Site>> sites; ///< Every frame names its file, here and in the other events.
    std::vector<Listing> listings;
    QString text; ///< PTX, ptxas's log or SASS.
    std::optional<Macros> macros;
    std::vector<Buffer> buffers;
    std::vector<CompiledLoop> loops;
    std::vector<Launch> launches;
    std::vector<Instructions> instructions;
};

struct Facts {
    std::vector<RawProgram> traced;
    std::vector<RawProgram> laidOut;
    std::vector<RawProgram> lowered;
    QHash<QString, QString> targetVerdicts;

    /// One of the compiler's own.
    struct Warning {
        QString message;
        int site = 0;
        bool isAboutHoisting = false;
    };
    std::vector<Warning> warnings{};
};

struct Failed {
    Failure failure;
    Site frames{};
    int ptxLine = 0;
};

struct Located {
    int site = 0;
    std::vector<Layout> layouts;
};

struct Degraded {
    QString message;
};

struct Refused {
    QString message;
    Site frames;
};

struct Called {
    QString file;
    QString kernel;
    Texts arguments;
    Texts options;
    QString target;
    QStringList unwritten;
    ScriptState state;
    bool isProvisional = false; ///< A nested kernel is reported when it is defined, in case it is never called.
    bool isFurtherConfiguration = false; ///< Of the launch before it.
    QString test{};                      ///< The case that made it.
    Texts sizes{}; ///< What its launch gave the dynamic sizes. The call comes again once they are known.
};

struct Uncalled {
    QString kernel;
    ScriptState state;
};

struct Skipped {
    int count = 0;
    QString first;
};

/// One of an autotuner's, as Python.
struct Configuration {
    Texts values;
    Texts extras{}; ///< What goes with them, such as the grid or a hook.

    bool operator==(const Configuration&) const = default;
};

struct Configurations {
    std::vector<Configuration> all;
};

struct Tools {
    struct Tool {
        QString name;
        QString version;
        QString path;
        std::optional<QString> problem;
    };

    std::vector<Tool> tools;
};

struct Api {
    InstalledApi modules;
};

/// Its content is stored as it comes, and read only by runtime/jobs/manifest.cpp.
struct Manifest {
    QJsonObject content;
};

struct Outdated {};
struct Done {};

struct Event {
    qint64 id = 0;
    std::variant<Done, Started, StageReached, Facts, Failed, Located, Degraded, Refused, Called, Uncalled, Skipped,
                 Configurations, Tools, Api, Manifest, Outdated>
        content{};
    QJsonObject json{}; ///< As it came, for the cache.

    template<typename Content>
    const Content* as() const
    {
        return std::get_if<Content>(&content);
    }
};

/// Empty for what is no event.
std::optional<Event> decode(const QJsonObject& json);

/// A call is stored as the probe sends it, less its file.
Called decodeCall(const QJsonValue& json);
QJsonObject encode(const Called& call);

} // namespace tilescope::probe
