#include "analysis/syntax/diff.h"

#include "analysis/base/source_text.h"

#include <algorithm>
#include <unordered_map>

namespace tilescope {
namespace {

/// The table of the exact method takes two bytes a cell.
constexpr qint64 largestTable = 16'000'000;
constexpr int deepestCut = 16;

class Differ {
public:
    Differ(const std::vector<quint64>& before, const std::vector<quint64>& after) : m_before(before), m_after(after) {}

    std::vector<std::pair<int, int>> run()
    {
        match({0, static_cast<int>(m_before.size())}, {0, static_cast<int>(m_after.size())}, 0);
        return std::move(m_pairs);
    }

private:
    void match(Range a, Range b, int depth)
    {
        while (a.begin < a.end && b.begin < b.end && m_before[a.begin] == m_after[b.begin])
            m_pairs.emplace_back(a.begin++, b.begin++);
        int suffix = 0;
        for (; a.begin < a.end && b.begin < b.end && m_before[a.end - 1] == m_after[b.end - 1]; ++suffix) {
            --a.end;
            --b.end;
        }
        if (qint64{a.end - a.begin} * (b.end - b.begin) <= largestTable)
            matchExactly(a, b);
        else if (depth < deepestCut)
            cut(a, b, depth);
        for (int i = 0; i < suffix; ++i)
            m_pairs.emplace_back(a.end + i, b.end + i);
    }

    void matchExactly(Range a, Range b)
    {
        const int rows = a.end - a.begin;
        const int columns = b.end - b.begin;
        if (rows == 0 || columns == 0)
            return;
        std::vector<quint16> table(static_cast<size_t>(rows + 1) * (columns + 1));
        const auto at = [&](int i, int j) -> quint16& { return table[static_cast<size_t>(i) * (columns + 1) + j]; };
        const auto same = [&](int i, int j) { return m_before[a.begin + i] == m_after[b.begin + j]; };
        for (int i = rows - 1; i >= 0; --i) {
            for (int j = columns - 1; j >= 0; --j)
                at(i, j) = same(i, j) ? at(i + 1, j + 1) + 1 : std::max(at(i + 1, j), at(i, j + 1));
        }
        for (int i = 0, j = 0; i < rows && j < columns;) {
            if (same(i, j))
                m_pairs.emplace_back(a.begin + i++, b.begin + j++);
            else
                ++(at(i + 1, j) >= at(i, j + 1) ? i : j);
        }
    }

    /// Splits both sides at the median of the items that occur once in each, or else in the middle.
    void cut(Range a, Range b, int depth)
    {
        struct Seen {
            int inBefore = 0;
            int inAfter = 0;
            int at = 0;
        };
        std::unordered_map<quint64, Seen> seen;
        for (int i = a.begin; i < a.end; ++i)
            ++seen[m_before[i]].inBefore;
        for (int j = b.begin; j < b.end; ++j) {
            Seen& item = seen[m_after[j]];
            ++item.inAfter;
            item.at = j;
        }
        std::vector<std::pair<int, int>> unique;
        for (int i = a.begin; i < a.end; ++i) {
            if (const Seen& item = seen[m_before[i]]; item.inBefore == 1 && item.inAfter == 1)
                unique.emplace_back(i, item.at);
        }
        const auto [i, j] =
            unique.empty() ? std::pair{(a.begin + a.end) / 2, (b.begin + b.end) / 2} : unique[unique.size() / 2];
        match({a.begin, i}, {b.begin, j}, depth + 1);
        match({i, a.end}, {j, b.end}, depth + 1);
    }

    const std::vector<quint64>& m_before;
    const std::vector<quint64>& m_after;
    std::vector<std::pair<int, int>> m_pairs;
};

} // namespace

std::vector<std::pair<int, int>> commonItems(const std::vector<quint64>& before, const std::vector<quint64>& after)
{
    return Differ(before, after).run();
}

} // namespace tilescope
