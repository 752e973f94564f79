#include "analysis/base/format.h"
#include "analysis/base/spelling.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/layouts.h"
#include "analysis/ide/tile_picture.h"
#include "analysis/runtime/storage/save_file.h"
#include "app/cli/inputs.h"
#include "app/cli/text_report.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

QJsonObject placeJson(const Tile& tile, qint64 element)
{
    if (tile.isMap)
        return {{"index", tile.byteOffset(element)}};
    if (tile.isShared())
        return {{"byte_offset", tile.byteOffset(element)}, {"bank", tile.bank(element)}};
    QJsonArray owners;
    for (const Owner& owner : tile.ownersOf(element)) {
        if (owner.thread >= 0)
            owners.append(QJsonObject{{"thread", owner.thread}, {"slot", owner.slot}});
    }
    return {{"owners", owners}};
}

class LayoutCommand {
    Q_DECLARE_TR_FUNCTIONS(LayoutCommand)

public:
    LayoutCommand(const CommandLine& commandLine, const Console& console, const Snapshot& snapshot, const QString& file)
        : m_commandLine(commandLine), m_console(console), m_snapshot(snapshot), m_file(file)
    {
    }

    ExitStatus run()
    {
        if (const ExitStatus status = choose(); status != ExitFine)
            return status;
        const std::optional<Tile> tile = m_subject.tile();
        if (!tile)
            return m_console.fail(tr("%1 cannot be shown: its size is not fixed, or is over %2 elements")
                                      .arg(m_commandLine.subject, formatCount(largestTile)),
                                  ExitKernelErrors);
        m_tile = *tile;
        const Element& element = m_commandLine.element;
        if (!element.empty() && !std::ranges::equal(element, m_tile.sizes, std::less<>()))
            return m_console.fail(
                tr("%1 has no element %2: its shape is %3")
                    .arg(m_commandLine.subject, describeElement(element), describeElement(m_tile.sizes)));
        if (const ExitStatus status = m_commandLine.svg.isEmpty() ? ExitFine : saveSvg(); status != ExitFine)
            return status;

        const qint64 number = element.empty() ? -1 : numberOf(element, m_tile.sizes);
        if (m_commandLine.wantsJson)
            m_console.out << QString::fromUtf8(
                QJsonDocument(number < 0 ? wholeJson() : elementJson(number)).toJson(QJsonDocument::Compact))
                          << '\n';
        else if (number >= 0)
            printElement(number);
        else if (m_commandLine.svg.isEmpty())
            printWhole();
        if (m_subject.conflict)
            printDiagnostics(m_console.err, std::make_shared<const Snapshot>(m_snapshot), m_file, errors());
        return m_subject.conflict ? ExitKernelErrors : ExitFine;
    }

private:
    std::vector<Diagnostic> errors() const
    {
        std::vector<Diagnostic> found = diagnostics(m_snapshot);
        std::erase_if(found, [](const Diagnostic& diagnostic) { return diagnostic.severity != Severity::Error; });
        return found;
    }

    static QString spelling(const LayoutSubject& subject)
    {
        return subject.name.isEmpty() ? QString::number(subject.line) : subject.name;
    }

    bool isWanted(const LayoutSubject& subject) const
    {
        const QString line = QString::number(subject.line);
        return QStringList{subject.name, line, subject.name + ':' + line}.contains(m_commandLine.subject);
    }

    ExitStatus choose()
    {
        const QString& wanted = m_commandLine.subject;
        std::vector<const KernelState*> kernels{m_snapshot.selected()};
        for (const KernelState& kernel : m_snapshot.kernels) {
            if (&kernel != kernels.front() && m_snapshot.options.selectedKernel.isEmpty())
                kernels.push_back(&kernel);
        }
        for (const LayoutSubject& subject : looseLayouts(m_snapshot)) {
            if (isWanted(subject)) {
                m_subject = subject;
                return ExitFine;
            }
        }
        if (!kernels.front())
            return m_console.fail(whyMissing(m_snapshot, nullptr, Stage::None));

        QStringList offered;
        const KernelState* stuck = nullptr;
        for (const KernelState* kernel : kernels) {
            for (const LayoutSubject& subject : layoutSubjects(m_snapshot.file(), *kernel, Staleness::Excluded)) {
                offered.append(spelling(subject));
                if (isWanted(subject)) {
                    m_kernel = kernel;
                    m_subject = subject;
                    return ExitFine;
                }
            }
            const bool declaresIt = std::ranges::count(kernel->plan->facts.buffers, wanted, &Buffer::name) > 0;
            if (!kernel->reaching(Stage::Layouts) && (declaresIt || wanted.front().isDigit()) && !stuck)
                stuck = kernel;
        }
        if (stuck || (offered.isEmpty() && !kernels.front()->reaching(Stage::Layouts))) {
            if (!m_snapshot.options.mayRun)
                return m_console.fail(tr("Layouts come from the compiler, which --static forbids"));
            printDiagnostics(m_console.err, std::make_shared<const Snapshot>(m_snapshot), m_file, errors());
            return m_console.fail(
                tr("No layout for %1. %2")
                    .arg(wanted, whyMissing(m_snapshot, stuck ? stuck : kernels.front(), Stage::Layouts)),
                ExitKernelErrors);
        }
        offered.removeDuplicates();
        return m_console.fail(
            offered.isEmpty()
                ? tr("This kernel has no fragment, shared buffer or parallel loop")
                : tr("%1 is no fragment, shared buffer or line of a parallel loop; the nearest is %2. There are: %3")
                      .arg(wanted, nearestSpelling(wanted, offered), offered.join(", ")));
    }

    int warpSize() const { return (m_kernel ? m_kernel->plan->target.target : defaultTarget()).warpSize(); }

    ExitStatus saveSvg() const
    {
        const std::vector<TilePicture::Colouring> suitable = TilePicture::colouringsFor(m_tile);
        const auto colouring =
            m_commandLine.colouring.isEmpty()
                ? suitable.front()
                : static_cast<TilePicture::Colouring>(TilePicture::colouringNames().indexOf(m_commandLine.colouring));
        if (std::ranges::count(suitable, colouring) == 0)
            return m_console.fail(
                tr("%1 cannot be coloured by %2").arg(m_commandLine.subject, m_commandLine.colouring));
        const LayoutConflict* conflict = m_subject.conflict.get();
        std::vector<std::pair<QString, TilePicture>> pictures{
            {conflict ? conflict->heldTitle : m_subject.title, {m_tile, colouring, warpSize()}}};
        if (conflict)
            pictures.emplace_back(conflict->neededTitle, TilePicture(conflict->needed, colouring, warpSize()));
        const QString error = saveFile(m_commandLine.svg, toSvg(pictures, conflict));
        return error.isEmpty() ? ExitFine : m_console.fail(error);
    }

    QJsonObject elementJson(qint64 element) const
    {
        QJsonObject json = placeJson(m_tile, element);
        if (m_subject.conflict) {
            json["needed_by"] = placeJson(m_subject.conflict->needed, element)["owners"];
            json["differs"] = m_subject.conflict->differs(element);
        }
        return json;
    }

    QJsonObject wholeJson() const
    {
        static const QStringList forms{"fragment", "shared", "loop", "conflict", "layout"};
        QJsonArray shape;
        std::ranges::copy(m_tile.sizes, std::back_inserter(shape));
        QJsonArray elements;
        for (qint64 element = 0; element < m_tile.count(); ++element)
            elements.append(elementJson(element));
        QJsonArray index;
        for (const Formula& formula : m_subject.layout ? m_subject.layout->index : std::vector<Formula>())
            index.append(formula.text());
        const bool hasThread = m_subject.layout && m_subject.layout->thread;
        return {{"version", 1},
                {"kernel", m_kernel ? m_kernel->plan->definition.name : QJsonValue()},
                {"name", m_subject.name.isEmpty() ? QJsonValue() : m_subject.name},
                {"line", m_subject.line},
                {"kind", forms[static_cast<int>(m_subject.form)]},
                {"shape", shape},
                {"dtype", m_subject.dtype.isEmpty() ? QJsonValue() : m_subject.dtype},
                {"replicas", m_tile.replicas},
                {"first_thread", hasThread ? m_subject.layout->firstThread : QJsonValue()},
                {"thread_formula", hasThread ? m_subject.layout->thread->text() : QJsonValue()},
                {"index_formulas", index},
                {"elements", elements}};
    }

    void printElement(qint64 element) const
    {
        m_console.out << m_subject.name << describePlace(m_tile, element, warpSize()) << '\n';
        if (const auto& conflict = m_subject.conflict)
            m_console.out << conflict->neededTitle << ' ' << describePlace(conflict->needed, element, warpSize())
                          << '\n';
    }

    void printCorner(const Tile& tile) const
    {
        constexpr qint64 mostRows = 32;
        constexpr qint64 mostColumns = 16;
        const TilePicture picture(tile, TilePicture::colouringsFor(tile).front(), warpSize());
        QList<QStringList> rows{{QString()}};
        const qint64 columns = std::min(picture.columns(), mostColumns);
        for (qint64 column = 0; column < columns; ++column)
            rows.front().append(QString::number(column));
        for (qint64 row = 0; row < std::min(picture.rows(), mostRows); ++row) {
            const qint64 first = row * picture.columns();
            rows.append({QString::number(picture.columns() == tile.sizes.back() ? row : first)});
            for (qint64 element = first; element < std::min(first + columns, tile.count()); ++element) {
                const auto [upper, lower] = picture.label(element);
                rows.back().append(lower.isEmpty() ? upper : upper + ':' + lower);
            }
        }
        m_console.out << '\n'
                      << (tile.isMap        ? tr("index")
                          : tile.isShared() ? tr("bank:byte offset")
                                            : tr("thread:register slot"));
        if (picture.rows() > mostRows || picture.columns() > mostColumns)
            m_console.out << tr(", for the first %1 rows and %2 columns; --svg and --json have all")
                                 .arg(rows.size() - 1)
                                 .arg(columns);
        m_console.out << '\n';
        printTable(m_console.out, rows);
    }

    void printWhole() const
    {
        m_console.out << m_subject.title << '\n';
        if (m_subject.layout)
            m_console.out << describeLayout(*m_subject.layout) << '\n';
        m_console.out << summariseTile(m_tile, warpSize()) << '\n';
        printCorner(m_tile);
        if (m_subject.conflict) {
            m_console.out << '\n' << m_subject.conflict->neededTitle << '\n';
            printCorner(m_subject.conflict->needed);
        }
    }

    const CommandLine& m_commandLine;
    const Console& m_console;
    const Snapshot& m_snapshot;
    const QString& m_file;
    const KernelState* m_kernel = nullptr;
    LayoutSubject m_subject;
    Tile m_tile;
};

} // namespace

ExitStatus runLayout(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    Inputs inputs(commandLine, compiler, console);
    if (!inputs.hasMistake())
        inputs.analyse();
    if (inputs.hasMistake())
        return ExitBadUsage;
    const Inputs::File& file = inputs.files().front();
    return LayoutCommand(commandLine, console, *inputs.snapshot(file), file.name).run();
}

} // namespace tilescope
