#pragma once

#include "analysis/syntax/python_file.h"

namespace tilescope {

/// The names that a function, lambda or comprehension has for itself: parameters first, then in the text's order.
std::vector<Node> localsOf(Node scope);
/// The function, class, lambda or comprehension whose variable `name` is at `offset`; the root for a global.
Node scopeOf(const PythonFile& file, const QString& name, int offset);
/// Where the name is bound that is visible at `offset`: the last such place before it. Null if there is none.
Node bindingOf(const PythonFile& file, const QString& name, int offset);

/// What a word of Python is.
enum class WordRole { None, Variable, Attribute, Keyword, ImportPath };

/// Of the word that begins at `offset`.
WordRole roleAt(const PythonFile& file, int offset);
/// Where `word` stands whole, in strings and comments too.
std::vector<Range> occurrencesOf(const QString& word, const SourceText& text, Range within);

} // namespace tilescope
