#include "analysis/ide/compare.h"

#include "analysis/ide/kernel_summary.h"
#include "analysis/syntax/diff.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope {
namespace {

constexpr int contextLines = 3;

/// One of the two things compared.
struct Side {
    explicit Side(const Snapshot& of)
        : snapshot(of), kernel(*of.selected()), launches(summariseLaunches(of.file(), kernel, Staleness::Excluded))
    {
    }

    std::shared_ptr<const Listing> listing(const QString& kind) const
    {
        return kernel.current ? kernel.current->listing(kind) : nullptr;
    }

    QMap<int, QMap<QByteArray, int>> opcodesByLine(const Listing& listing) const
    {
        QMap<int, QMap<QByteArray, int>> counts;
        for (size_t i = 0; i < listing.opcodes.size(); ++i) {
            if (!listing.opcodes[i].isEmpty())
                ++counts[kernel.current.lineOf(listing.sites[i])][listing.opcodes[i]];
        }
        return counts;
    }

    const Snapshot& snapshot;
    const KernelState& kernel;
    std::vector<LaunchSummary> launches;
};

class Comparer {
    Q_DECLARE_TR_FUNCTIONS(Compare)

public:
    Comparer(const Snapshot& baseline, const Snapshot& present) : m_before(baseline), m_after(present) {}

    Comparison run()
    {
        addCauses();
        for (size_t i = 0; i < std::max(m_before.launches.size(), m_after.launches.size()); ++i)
            addLaunch(i);
        const QString kind = m_before.listing("sass") && m_after.listing("sass") ? "sass" : "ptx";
        if (const auto before = m_before.listing(kind), after = m_after.listing(kind); before && after) {
            const auto total = [](const Listing& listing) {
                return totalOf(instructionMix(listing, [](int) { return true; }));
            };
            m_result.figures.push_back({tr("%1 instructions").arg(kind.toUpper()), total(*before), total(*after)});
            addLines(*before, *after);
        }
        return std::move(m_result);
    }

private:
    void addCauses()
    {
        const auto note = [this](const QString& name, const QString& before, const QString& after) {
            if (before != after)
                m_result.causes.append(QStringLiteral("%1: %2 → %3").arg(name, before, after));
        };
        const KernelPlan& before = *m_before.kernel.plan;
        const KernelPlan& after = *m_after.kernel.plan;
        note(tr("kernel"), before.definition.name, after.definition.name);
        note(tr("target"), before.target.target.shortName(), after.target.target.shortName());
        for (const Argument& argument : after.arguments) {
            if (const Argument* old = findArgument(before.arguments, argument.name))
                note(argument.name, before.valueOf(*old), after.valueOf(argument));
        }
        if (!std::ranges::equal(before.slice.marks, after.slice.marks, {}, &StatementMark::hash, &StatementMark::hash))
            m_result.causes.append(tr("the code"));
    }

    void addLaunch(size_t index)
    {
        using Figure = std::optional<qint64>;
        const bool isOnly = m_before.launches.size() <= 1 && m_after.launches.size() <= 1;
        const auto add = [&](const QString& name, const auto& read, int better) {
            const auto of = [&](const Side& side) {
                return index < side.launches.size() ? Figure(read(side.launches[index])) : Figure();
            };
            m_result.figures.push_back(
                {isOnly ? name : tr("%1 (launch %2)").arg(name).arg(index + 1), of(m_before), of(m_after), better});
        };
        add(
            tr("Registers"),
            [](const LaunchSummary& launch) {
                return launch.resources ? Figure(launch.resources->registers) : Figure();
            },
            0);
        add(
            tr("Spilled bytes"),
            [](const LaunchSummary& launch) {
                return launch.resources ? Figure(launch.resources->spillStoreBytes) : Figure();
            },
            -1);
        add(
            tr("Shared bytes"), [](const LaunchSummary& launch) { return launch.sharedBytes; }, 0);
        add(
            tr("Blocks per SM"),
            [](const LaunchSummary& launch) {
                return launch.occupancy ? Figure(launch.occupancy->blocksPerSm) : Figure();
            },
            0);
    }

    /// Each statement of the baseline with its present line. One that was edited in place is still itself.
    QHash<int, int> pairLines() const
    {
        const StatementMarks& before = m_before.kernel.plan->slice.marks;
        const StatementMarks& after = m_after.kernel.plan->slice.marks;
        std::vector<std::pair<int, int>> common = commonItems(hashesOf(before), hashesOf(after));
        common.emplace_back(before.size(), after.size());
        QHash<int, int> lines{{0, 0}};
        std::pair next{0, 0};
        for (const auto& [from, to] : common) {
            for (int i = 0; from - next.first == to - next.second && next.first + i < from; ++i)
                lines.insert(before[next.first + i].firstLine, after[next.second + i].firstLine);
            if (from < std::ssize(before))
                lines.insert(before[from].firstLine, after[to].firstLine);
            next = {from + 1, to + 1};
        }
        return lines;
    }

    void addLines(const Listing& beforeListing, const Listing& afterListing)
    {
        const QHash<int, int> lines = pairLines();
        const auto before = m_before.opcodesByLine(beforeListing);
        auto after = m_after.opcodesByLine(afterListing);
        for (auto entry = before.begin(); entry != before.end(); ++entry) {
            const int line = lines.value(entry.key(), -1);
            addLine(entry.key(), std::max(line, 0), entry.value(), after.take(line));
        }
        for (auto entry = after.begin(); entry != after.end(); ++entry)
            addLine(lines.key(entry.key()), entry.key(), {}, entry.value());
        std::ranges::stable_sort(m_result.lines, {}, [](const LineChange& change) {
            return change.lineAfter > 0 ? change.lineAfter : change.lineBefore;
        });
    }

    void addLine(int lineBefore, int lineAfter, const QMap<QByteArray, int>& before, QMap<QByteArray, int> counts)
    {
        const SourceText& text = (lineAfter > 0 ? m_after : m_before).snapshot.text();
        const int line = lineAfter > 0 ? lineAfter : lineBefore;
        LineChange change{lineBefore, lineAfter, line > 0 ? text.text(text.trimmedLine(line)) : tr("(no line)"),
                          0,          0,         {}};
        for (const int count : counts)
            change.after += count;
        for (auto entry = before.begin(); entry != before.end(); ++entry) {
            change.before += entry.value();
            counts[entry.key()] -= entry.value();
        }
        for (auto entry = counts.begin(); entry != counts.end(); ++entry) {
            if (entry.value() != 0)
                change.difference.push_back({entry.key(), entry.value()});
        }
        std::ranges::stable_sort(change.difference, std::greater(),
                                 [](const OpcodeCount& entry) { return std::abs(entry.count); });
        if (!change.difference.empty())
            m_result.lines.push_back(std::move(change));
    }

    Side m_before;
    Side m_after;
    Comparison m_result;
};

std::vector<quint64> lineHashes(const QByteArrayList& lines, bool isAssembly)
{
    static const QRegularExpression numbering(
        R"(/\*[0-9a-f]+\*/|(?<=\bR|\bUR|\bP|\bUP|%r|%f|%p|%rd|%rs|%fd|\.L_x_)\d+|(?<=\$L__BB)\w+|\.reuse)");
    std::vector<quint64> hashes;
    for (const QByteArray& line : lines)
        hashes.push_back(isAssembly ? qHash(QString::fromUtf8(line).remove(numbering).simplified()) : qHash(line));
    return hashes;
}

} // namespace

Comparison compare(const Snapshot& baseline, const Snapshot& present)
{
    return baseline.selected() && present.selected() ? Comparer(baseline, present).run() : Comparison();
}

QByteArray diffListings(const Listing& before, const Listing& after)
{
    const QByteArrayList old = before.text.split('\n');
    const QByteArrayList now = after.text.split('\n');
    std::vector<std::pair<int, int>> common =
        commonItems(lineHashes(old, !before.opcodes.empty()), lineHashes(now, !after.opcodes.empty()));
    common.emplace_back(old.size(), now.size());

    QByteArray diff;
    QByteArray hunk;
    std::pair start{0, 0};
    std::pair shown{0, 0}; // the lines before these are in `diff` or `hunk`, or are left out
    const auto addContext = [&](int count) {
        for (; count > 0; --count, ++shown.first)
            hunk += ' ' + now[shown.second++] + '\n';
    };
    const auto finishHunk = [&](int unchanged) {
        if (hunk.isEmpty())
            return;
        addContext(std::min(unchanged, contextLines));
        diff += QStringLiteral("@@ -%1,%2 +%3,%4 @@\n")
                    .arg(start.first + 1)
                    .arg(shown.first - start.first)
                    .arg(start.second + 1)
                    .arg(shown.second - start.second)
                    .toLatin1();
        diff += std::exchange(hunk, {});
    };
    std::pair next{0, 0};
    for (const auto& [from, to] : common) {
        if (std::pair{from, to} != next) {
            if (const int unchanged = next.first - shown.first; hunk.isEmpty() || unchanged > 2 * contextLines) {
                finishHunk(unchanged);
                const int lead = std::min(next.first - shown.first, contextLines);
                start = shown = {next.first - lead, next.second - lead};
            }
            addContext(next.first - shown.first);
            while (shown.first < from)
                hunk += '-' + old[shown.first++] + '\n';
            while (shown.second < to)
                hunk += '+' + now[shown.second++] + '\n';
        }
        next = {from + 1, to + 1};
    }
    finishHunk(static_cast<int>(old.size()) - shown.first);
    return diff;
}

QString describeDifference(const InstructionMix& difference)
{
    QStringList parts;
    for (const OpcodeCount& entry : difference)
        parts.append(QString::asprintf("%+d ", entry.count) + QString::fromLatin1(entry.opcode));
    return parts.join(", ");
}

} // namespace tilescope
