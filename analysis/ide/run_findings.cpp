#include "analysis/ide/run_findings.h"

#include "analysis/base/format.h"
#include "analysis/ide/mismatches.h"

#include <QCoreApplication>

#include <numeric>

namespace tilescope {
namespace {

class RunWording {
    Q_DECLARE_TR_FUNCTIONS(RunFindings)
    using Kind = simulation::Finding::Kind;
    using Space = simulation::Finding::Space;
    using Numbers = simulation::Numbers;

public:
    explicit RunWording(const simulation::Finding& found) : m_found(found) {}

    RunProblem describe()
    {
        m_problem.location = lastOf(m_found.place);
        say();
        for (const Location& caller : std::span(m_found.place).first(std::max<size_t>(m_found.place.size(), 1) - 1))
            relate({caller}, tr("called from here"));
        if (!m_found.generated.isEmpty())
            m_problem.message +=
                tr(". The compiler names no Python line for it, only: %1").arg(m_found.generated.left(200));
        const QString& test = m_found.context.test;
        relate(m_found.context.caller, test.isEmpty() ? tr("launched here") : tr("launched here, in %1").arg(test));
        return m_problem;
    }

private:
    static QString listed(const Numbers& numbers)
    {
        QStringList parts;
        std::ranges::transform(numbers, std::back_inserter(parts),
                               [](qint64 number) { return QString::number(number); });
        return parts.join(", ");
    }

    QString thread() const { return tr("thread %1 of block %2").arg(m_found.thread).arg(formatBlock(m_found.block)); }

    Location lastOf(const Site& site) const
    {
        const Site& known = !site.empty()                     ? site
                            : !m_found.context.kernel.empty() ? m_found.context.kernel
                                                              : m_found.context.caller;
        return known.empty() ? Location() : known.back();
    }

    void relate(const Site& site, const QString& message)
    {
        if (!site.empty())
            m_problem.related.push_back({message, {}, site.back()});
    }

    void set(const char* code, const char* kind, const QString& message, Severity severity = Severity::Error)
    {
        m_problem = {m_problem.location, severity, code, kind, message, m_problem.related};
    }

    QString element(qint64 place) const
    {
        if (!m_found.buffer.isEmpty())
            return place == m_found.first && !m_found.index.empty()
                       ? m_found.buffer + '[' + listed(m_found.index) + ']'
                       : tr("element %1 of %2").arg(formatCount(place), m_found.buffer);
        switch (m_found.space) {
        case Space::Shared:
            return tr("byte %1 of shared memory").arg(formatCount(place));
        case Space::Local:
            return tr("byte %1 of its local arrays").arg(formatCount(place));
        case Space::Parameters:
            return tr("byte %1 of the kernel's parameters").arg(formatCount(place));
        case Space::Nowhere:
            return tr("address 0x%1, which is in no tensor").arg(place, 0, 16);
        default:
            return tr("byte %1 of a tensor or variable that it found by its address").arg(formatCount(place));
        }
    }

    QString access(qint64 place) const
    {
        return (m_found.isWrite ? tr("writes %1") : tr("reads %1")).arg(element(place));
    }

    void sayOutOfBounds()
    {
        QString text = tr("Out of bounds: %1 %2").arg(thread(), access(m_found.first));
        if (!m_found.buffer.isEmpty())
            text += tr(", which has %1")
                        .arg(formatCount(
                            std::reduce(m_found.shape.begin(), m_found.shape.end(), qint64{1}, std::multiplies())));
        if (m_found.farthest != m_found.first && m_found.space != Space::Nowhere)
            text += tr(". The line reaches as far as %1").arg(element(m_found.farthest));
        set(codes::ranOutOfBounds, "out-of-bounds", text + tr(". Guard or mask the access, or make the buffer larger"));
    }

    void sayRace()
    {
        const bool isAcrossBlocks = m_found.block != m_found.otherBlock && m_found.space != Space::Shared;
        const bool isWithinWarp = !isAcrossBlocks && m_found.thread / 32 == m_found.otherThread / 32;
        const QString other =
            m_found.isOtherAsync && !isAcrossBlocks ? tr("an asynchronous operation")
            : isWithinWarp && m_found.other == m_found.place
                ? tr("another thread of its warp")
                : tr("warp %1 of block %2").arg(m_found.otherThread / 32).arg(formatBlock(m_found.otherBlock));
        const QString remedy =
            isAcrossBlocks         ? tr("Blocks run in no order, so give each its own elements, or use an atomic")
            : m_found.isOtherAsync ? tr("Wait for it first, and then have the threads meet at a barrier")
            : m_found.other == m_found.place && m_found.space != Space::Shared
                ? tr("Let one thread do it, or use an atomic")
                : tr("Put a barrier that all threads reach between the two, or use an atomic");
        set(codes::ranIntoRace, "race",
            (m_found.isOtherWrite ? tr("Race: %1 %2 while %3 writes it. %4") : tr("Race: %1 %2 while %3 reads it. %4"))
                .arg(thread(), access(m_found.first), other, remedy));
        relate(m_found.other, m_found.isOtherWrite ? tr("the other access, a write") : tr("the other access, a read"));
        relate(m_found.hoisted, tr("TileLang has moved a barrier out of this condition, which leaves the race"));
    }

    void sayHang(const QString& how)
    {
        const qint64 warps = (m_found.count + 31) / 32;
        const qint64 first = m_found.thread / 32;
        set(codes::hung, "hang",
            (warps == 1 ? tr("Hang: warp %1 of block %2 %3").arg(first)
                        : tr("Hang: %1 warps of block %3, from warp %2 on, each %4").arg(warps).arg(first))
                .arg(formatBlock(m_found.block), how));
    }

    void sayMbarrier()
    {
        const QString name = m_found.buffer.isEmpty()
                                 ? tr("the mbarrier at byte %1 of shared memory").arg(formatCount(m_found.first))
                                 : m_found.buffer;
        const QString counts = tr("waits for ever at %1, which has had %2 of the %3 arrivals that it expects")
                                   .arg(name)
                                   .arg(m_found.arrived)
                                   .arg(m_found.expected);
        sayHang(
            m_found.bytes != 0
                ? counts
                      + tr(", and is off by %1 bytes of copies. Make the bytes that it expects those that are copied")
                            .arg(formatCount(std::abs(m_found.bytes)))
            : m_found.arrived == 0
                ? counts + tr(". See what holds up the threads that are to arrive, and check the parity")
                : counts + tr(". Make its count that of the threads that arrive"));
        relate(m_found.other, tr("it is made here"));
    }

    void sayUnwrittenOutput()
    {
        QStringList slices;
        qint64 volume = 1;
        for (size_t axis = 0; axis < std::min(m_found.shape.size(), m_found.bounds.size() / 2); ++axis) {
            const auto [start, end] = std::pair(m_found.bounds[2 * axis], m_found.bounds[2 * axis + 1]);
            slices.append(end - start == m_found.shape[axis] ? ":" : QStringLiteral("%1:%2").arg(start).arg(end));
            volume *= end - start;
        }
        const QString range = m_found.buffer + '[' + slices.join(", ") + ']';
        const QString several = volume == m_found.count ? tr("No launch writes %1 (%2 elements)")
                                                        : tr("No launch writes %2 elements within %1");
        set(codes::leftUnwritten, "unwritten-output",
            (m_found.count == 1 ? tr("No launch writes %1").arg(range) : several.arg(range, formatCount(m_found.count)))
                + tr(", so they hold whatever was there. Check that the grid rounds up and that the guards leave "
                     "nothing out, or start from zeros"),
            Severity::Warning);
        relate(lastOf(m_found.context.kernel) == m_problem.location ? Site() : m_found.context.kernel,
               tr("the kernel"));
        relate(m_found.reader, tr("they are read here"));
    }

    void say()
    {
        switch (m_found.kind) {
        case Kind::OutOfBounds:
            return sayOutOfBounds();
        case Kind::OutOfView:
            return set(codes::ranOutOfBounds, "out-of-bounds",
                       tr("Outside its view: %1 %2, counted from its start. %3 has the shape (%4) and the strides "
                          "(%5), so that belongs to the rest of its "
                          "storage. Follow its strides and its size, or pass a contiguous copy")
                           .arg(thread(), access(m_found.first), m_found.buffer, listed(m_found.shape),
                                listed(m_found.strides)));
        case Kind::Misaligned:
            return set(codes::misaligned, "misaligned",
                       tr("Misaligned: %1 %2 with an access that must start at a multiple of %3 bytes. Pass a tensor "
                          "whose start and rows are aligned, or use narrower accesses")
                           .arg(thread(), access(m_found.first))
                           .arg(m_found.bytes));
        case Kind::Overflow:
            m_problem.location = lastOf(m_found.other.empty() ? m_found.place : m_found.other);
            relate(m_found.place, tr("the access"));
            return set(
                codes::wrapped, "overflow",
                tr("This wraps around in 32 bits, so %1 %2. Compute the offset in 64 bits, from its first factor on")
                    .arg(thread(), access(m_found.first)));
        case Kind::Uninitialized:
            relate(m_found.other, tr("what comes of it is stored here"));
            if (m_found.space == Space::Local && !m_found.buffer.isEmpty())
                return set(codes::readUnwritten, "uninitialized",
                           tr("Unwritten memory reaches a result: %1 reads a part of %2 that nothing has written. "
                              "Clear or fill it first")
                               .arg(thread(), m_found.buffer));
            return set(codes::readUnwritten, "uninitialized",
                       tr("Unwritten memory reaches a result: %1 %2, which nothing has written. Fill the buffer first, "
                          "or leave that part out")
                           .arg(thread(), access(m_found.first)));
        case Kind::NotFinite:
            relate(m_found.other, tr("it is stored here"));
            return set(codes::notFinite, "not-finite",
                       tr("This makes a NaN or an infinity in %1, which reaches %2. Look for a division by zero, an "
                          "overflow, or the difference of two infinities")
                           .arg(thread(), element(m_found.first)),
                       Severity::Note);
        case Kind::Race:
            return sayRace();
        case Kind::EarlyResult:
            relate(m_found.other, tr("the product"));
            return set(codes::ranIntoRace, "race",
                       tr("Race: %1 uses an accumulator that wgmma is still writing. Wait for the product first")
                           .arg(thread()));
        case Kind::SkippedBarrier:
            relate(m_found.other, tr("the others pair with it from here"));
            return set(codes::ranIntoRace, "race",
                       tr("Not all threads reach this barrier: warp %1 of block %2 does, and warp %3 goes past it. So "
                          "it orders nothing, and may hang. Move it out of its condition")
                           .arg(m_found.thread / 32)
                           .arg(formatBlock(m_found.block))
                           .arg(m_found.otherThread / 32));
        case Kind::WaitsAtBarrier:
            return sayHang(
                tr("waits for ever at %1, which %2 of the %3 threads that it expects have reached. Have all of them "
                   "reach it")
                    .arg(m_found.first < 0 ? tr("the cluster's barrier") : tr("barrier %1").arg(m_found.first))
                    .arg(m_found.arrived)
                    .arg(m_found.expected));
        case Kind::WaitsAtMbarrier:
            return sayMbarrier();
        case Kind::WaitsForLanes:
            return set(codes::hung, "hang",
                       tr("%1 lanes of warp %2 of block %3 wait here for lanes that never come, which may hang. Move "
                          "this out of its condition, or name only those lanes in its mask")
                           .arg(m_found.arrived)
                           .arg(m_found.thread / 32)
                           .arg(formatBlock(m_found.block)));
        case Kind::Spins:
            return sayHang(tr("goes round this loop for ever, since nothing changes what it waits for"));
        case Kind::NoMbarrier:
            return set(codes::hung, "hang",
                       tr("An mbarrier that has not been made is used by %1. Initialise it, and have the threads meet "
                          "at a barrier first")
                           .arg(thread()));
        case Kind::Trap:
            return set(codes::trapped, "",
                       m_found.text.isEmpty() ? tr("The kernel stops itself in %1").arg(thread())
                                              : tr("An assertion fails in %1: %2").arg(thread(), m_found.text));
        case Kind::UnwrittenOutput:
            return sayUnwrittenOutput();
        }
    }

    const simulation::Finding& m_found;
    RunProblem m_problem;
};

} // namespace

RunProblem describeFinding(const simulation::Finding& finding)
{
    return RunWording(finding).describe();
}

QString describeWait(const simulation::Finding& wait)
{
    using enum simulation::Finding::Kind;
    if (wait.kind == WaitsAtBarrier)
        return (wait.first < 0 ? QCoreApplication::translate("Wait", "waits at the cluster's barrier: %1 of %2 threads")
                               : QCoreApplication::translate("Wait", "waits at barrier %3: %1 of %2 threads"))
            .arg(QString::number(wait.arrived), QString::number(wait.expected), QString::number(wait.first));
    if (wait.kind != WaitsAtMbarrier)
        return wait.kind == WaitsForLanes ? QCoreApplication::translate("Wait", "waits for other lanes of its warp")
                                          : QCoreApplication::translate("Wait", "goes round a loop that waits");
    const QString name =
        wait.buffer.isEmpty()
            ? QCoreApplication::translate("Wait", "the mbarrier at byte %1").arg(formatCount(wait.first))
            : wait.buffer;
    return QCoreApplication::translate("Wait", "waits at %1: %2 of %3 arrivals, %4 bytes to come")
        .arg(name, QString::number(wait.arrived), QString::number(wait.expected), formatCount(wait.bytes));
}

} // namespace tilescope
