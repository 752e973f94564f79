#pragma once

#include "analysis/project/index.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Something that can be opened by its name.
struct Destination {
    /// In the order in which equal matches are offered.
    enum class Form { Kernel, File, Class, Function, Buffer, Command };

    Form form = Form::File;
    QString name;
    QString detail;      ///< Where it is.
    Location location{}; ///< A file has line 0.
};

/// The project's files, kernels, classes and functions.
std::vector<Destination> placesIn(const ProjectIndex& index);
/// The document's outline, in the order of the text.
std::vector<Destination> placesIn(const Snapshot& snapshot);

/// How well `name` suits what was typed, whose letters must stand in it in their order; 0 if they do not.
int fuzzyScore(QStringView name, QStringView typed);
/// The indices of the places that suit each word of `query`, by their name or else their detail, the best first.
std::vector<size_t> rankPlaces(const std::vector<Destination>& places, const QString& query, size_t most);

} // namespace tilescope
