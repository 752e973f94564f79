#include "analysis/ide/sanitizer_findings.h"

#include "analysis/base/format.h"
#include "analysis/ide/mismatches.h"
#include "analysis/listing/device_listings.h"
#include "analysis/profile/sanitizer.h"

#include <QCoreApplication>

#include <numeric>
#include <set>

namespace tilescope {
namespace {

class SanitizerWording {
    Q_DECLARE_TR_FUNCTIONS(SanitizerFindings)
    using Kind = SanitizerReport::Kind;

public:
    /// `launch` is null for a kernel that is not the user's own.
    SanitizerWording(const SanitizerReport& report, const gpu::Launch* launch) : m_report(report), m_launch(launch) {}

    Site siteOf(const SanitizerReport::Access& access) const
    {
        Site site = access.frames;
        if (m_launch && !m_launch->source.empty()) {
            const int line = site.empty() || !site.front().file.endsWith(".cu") ? 0 : site.front().line;
            return line > 0 && line <= std::ssize(m_launch->source) ? m_launch->source[line - 1] : Site();
        }
        std::erase_if(site, [this](const Location& frame) { return !m_launch || isInstalled(frame.file); });
        return site;
    }

    RunProblem describe(const Location& script)
    {
        const Site site = siteOf(m_report.access);
        const Site& known = site.empty() && m_launch ? m_launch->context.kernel : site;
        m_problem.location = known.empty() ? script : known.back();
        m_problem.severity = m_report.isWarning ? Severity::Warning : Severity::Error;
        say();
        if (site.empty())
            m_problem.message += tr(". It is in %1, on a line that is not known").arg(m_report.access.function);
        for (size_t depth = 0; depth + 1 < site.size(); ++depth)
            relate({site[depth]}, tr("called from here"));
        if (const QString test = m_launch ? m_launch->context.test : QString(); m_launch)
            relate(m_launch->context.caller,
                   test.isEmpty() ? tr("launched here") : tr("launched here, in %1").arg(test));
        return m_problem;
    }

private:
    void relate(const Site& site, const QString& message)
    {
        if (!site.empty())
            m_problem.related.push_back({message, {}, site.back()});
    }

    void set(const char* code, const char* kind, const QString& message)
    {
        m_problem.code = code;
        m_problem.kind = kind;
        m_problem.message = message;
    }

    QString thread() const
    {
        return m_report.thread.empty()
                   ? tr("a thread")
                   : tr("thread %1 of block %2").arg(formatBlock(m_report.thread), formatBlock(m_report.block));
    }

    /// By the tensor that the address is in or just outside of.
    QString place(bool givesSize) const
    {
        constexpr qint64 farthest = 1 << 12;
        if (m_report.space == "shared")
            return tr("byte %1 of shared memory").arg(formatCount(m_report.address));
        const auto distance = [this](const gpu::Tensor& tensor) {
            qint64 last = 0;
            for (size_t axis = 0; axis < std::min(tensor.shape.size(), tensor.strides.size()); ++axis)
                last += (tensor.shape[axis] - 1) * tensor.strides[axis];
            const qint64 offset = m_report.address - tensor.address;
            return std::max({-offset, offset - last * tensor.elementBytes, qint64{0}});
        };
        const std::span<const gpu::Tensor> tensors = m_launch ? m_launch->tensors : std::span<const gpu::Tensor>();
        const auto nearest = std::ranges::min_element(tensors, {}, distance);
        if (nearest == tensors.end() || distance(*nearest) > farthest || m_report.space != "global")
            return tr("address 0x%1").arg(m_report.address, 0, 16);
        const qint64 size = std::reduce(nearest->shape.begin(), nearest->shape.end(), qint64{1}, std::multiplies());
        const qint64 element = (m_report.address - nearest->address) / nearest->elementBytes;
        return tr("element %1 of %2").arg(formatCount(element), nearest->name)
               + (givesSize ? tr(", which has %1").arg(formatCount(size)) : QString());
    }

    QString access(bool givesSize = false) const
    {
        return m_report.bytes == 0
                   ? tr("%1 is stopped (%2)").arg(thread(), m_report.text)
                   : (m_report.access.isWrite ? tr("%1 writes %2") : tr("%1 reads %2")).arg(thread(), place(givesSize));
    }

    void sayRace()
    {
        const bool isOtherWrite = std::ranges::any_of(m_report.others, &SanitizerReport::Access::isWrite);
        set(codes::ranIntoRace, "race",
            (!m_report.access.isWrite ? tr("Race: a thread reads shared memory here while another writes it")
             : isOtherWrite           ? tr("Race: a thread writes shared memory here while another writes it")
                                      : tr("Race: a thread writes shared memory here while another reads it"))
                + tr(". Put a barrier that all threads reach between the two, or use an atomic"));
        std::vector<Site> named;
        for (const SanitizerReport::Access& other : m_report.others) {
            if (std::ranges::count(named, siteOf(other)) == 0)
                relate(named.emplace_back(siteOf(other)),
                       other.isWrite ? tr("the other access, a write") : tr("the other access, a read"));
        }
    }

    void say()
    {
        switch (m_report.kind) {
        case Kind::OutOfBounds:
            return set(codes::ranOutOfBounds, "out-of-bounds",
                       tr("Out of bounds: %1. Guard or mask the access, or make the buffer larger").arg(access(true)));
        case Kind::Misaligned:
            return set(codes::misaligned, "misaligned",
                       tr("Misaligned: %1, and the access must start at a multiple of its size. Pass a tensor whose "
                          "start and rows are aligned, or use narrower accesses")
                           .arg(access()));
        case Kind::Uninitialized:
            return set(codes::readUnwritten, "uninitialized",
                       tr("Unwritten memory: %1, which nothing has written. Fill the buffer first, or leave that part "
                          "out")
                           .arg(access()));
        case Kind::Race:
            return sayRace();
        case Kind::Barrier:
            return set(codes::hung, "hang",
                       tr("A barrier is misused by %1, which may hang (%2). Have all the threads that it names reach "
                          "it, and no others")
                           .arg(thread(), m_report.text));
        case Kind::Trap:
            return set(codes::trapped, "", tr("The kernel stops itself in %1").arg(thread()));
        case Kind::Other:
            return set(codes::gpuFault, "",
                       tr("compute-sanitizer reports this of %1: %2").arg(thread(), m_report.text));
        }
    }

    const SanitizerReport& m_report;
    const gpu::Launch* m_launch;
    RunProblem m_problem;
};

} // namespace

SanitizerFindings sanitizerFindings(const gpu::Log& log, const Location& script)
{
    const auto text = [](const char* source) { return QCoreApplication::translate("SanitizerFindings", source); };
    SanitizerFindings found;
    std::set<std::tuple<QString, int, QString, Site::size_type>> said;
    for (const auto& [tool, xml, end] : log.sanitized) {
        const auto reports = readSanitizerReports(xml);
        // A GPU that it cannot check is an error of its own, in the log alone.
        const QRegularExpressionMatch failure =
            QRegularExpression("^=+ (?:Internal Sanitizer )?Error: (?!Race )(.*)", QRegularExpression::MultilineOption)
                .match(end);
        if (!reports || failure.hasMatch() || !end.contains("SUMMARY")) {
            found.gaps.append(
                text(QT_TRANSLATE_NOOP("SanitizerFindings", "%1 did not check the run to its end: %2"))
                    .arg(tool, failure.hasMatch() ? failure.captured(1) : end.trimmed().section('\n', -1)));
        } else if (end.contains("not printed")) {
            found.gaps.append(
                text(QT_TRANSLATE_NOOP("SanitizerFindings", "%1 made more reports than are kept.")).arg(tool));
        }
        bool hasPassedOver = false;
        for (qint64 index = 0; reports && index < std::ssize(*reports); ++index) {
            const SanitizerReport& report = (*reports)[static_cast<size_t>(index)];
            const auto launch = std::ranges::find_if(log.launches, [&, &tool = tool](const gpu::Launch& each) {
                return each.sanitizer == tool && each.reports.first <= index && index < each.reports.second;
            });
            // It does not see what TMA writes, and only before the user's own launches is that made up for.
            const bool isDoubtful = launch == log.launches.end() && report.kind == SanitizerReport::Kind::Uninitialized;
            hasPassedOver = hasPassedOver || isDoubtful;
            if (isDoubtful || report.access.function.isEmpty())
                continue;
            const RunProblem problem =
                SanitizerWording(report, launch == log.launches.end() ? nullptr : &*launch).describe(script);
            if (said.emplace(problem.location.file, problem.location.line, problem.code, report.others.size()).second)
                found.problems.push_back(problem);
        }
        if (hasPassedOver)
            found.notices.append(text(QT_TRANSLATE_NOOP(
                "SanitizerFindings", "What initcheck said of other libraries' kernels is left out.")));
    }
    return found;
}

} // namespace tilescope
