#include "analysis/base/spelling.h"

#include <numeric>

namespace tilescope {
namespace {

int editDistance(const QString& a, const QString& b)
{
    std::vector<int> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const QChar c : a) {
        int diagonal = row[0]++;
        for (qsizetype j = 1; j <= b.size(); ++j)
            diagonal =
                std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

} // namespace

QString nearestSpelling(const QString& word, const QStringList& candidates)
{
    constexpr int longestWord = 200;
    const QString lower = word.left(longestWord).toLower();
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](const QString& candidate) { return editDistance(lower, candidate.toLower()); });
    return nearest == candidates.end() ? QString() : *nearest;
}

bool isSlip(const QString& word, const QStringList& candidates)
{
    const auto isMeant = [lower = word.toLower()](const QString& candidate) {
        const qsizetype gap = std::abs(candidate.size() - lower.size());
        return lower.size() >= 4 && gap <= 1 && editDistance(lower, candidate.toLower()) == gap;
    };
    return std::ranges::count_if(candidates, isMeant) == 1 && isMeant(nearestSpelling(word, candidates));
}

} // namespace tilescope
