#include "widgets/editor/highlighter.h"

#include <KSyntaxHighlighting/AbstractHighlighter>
#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/Format>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/State>
#include <KSyntaxHighlighting/Theme>

namespace tilescope {
namespace {

namespace ksh = KSyntaxHighlighting;

/// Longer lines are styled up to here.
constexpr int longestStyledLine = 4000;

ksh::Repository& repository()
{
    static const auto instance = [] {
        auto* created = new ksh::Repository; // never destroyed: highlighters may outlive any owner at exit
        created->addCustomSearchPath(":/tilescope");
        return created;
    }();
    return *instance;
}

TextStyle styleOf(ksh::Theme::TextStyle style)
{
    using T = ksh::Theme;
    switch (style) {
    case T::Keyword:
    case T::ControlFlow:
    case T::Import:
        return TextStyle::Keyword;
    case T::DataType:
    case T::BuiltIn:
    case T::Extension:
        return TextStyle::Type;
    case T::Function:
    case T::Attribute:
        return TextStyle::Function;
    case T::String:
    case T::VerbatimString:
    case T::SpecialString:
    case T::Char:
        return TextStyle::String;
    case T::DecVal:
    case T::BaseN:
    case T::Float:
    case T::Constant:
        return TextStyle::Number;
    case T::Comment:
    case T::Documentation:
    case T::CommentVar:
    case T::Annotation:
        return TextStyle::Comment;
    case T::Preprocessor:
    case T::SpecialChar:
    case T::Variable:
    case T::Alert:
        return TextStyle::Special;
    default:
        return TextStyle::Plain;
    }
}

} // namespace

class Highlighter::Engine : public ksh::AbstractHighlighter {
public:
    QByteArray style(int line, const QByteArray& utf8)
    {
        QString text = QString::fromUtf8(utf8.left(longestStyledLine));
        while (text.endsWith('\n') || text.endsWith('\r'))
            text.chop(1);
        m_styles.fill(static_cast<char>(TextStyle::Plain), text.size());
        m_states.resize(std::max<size_t>(m_states.size(), line + 2));
        m_states[line + 1] = highlightLine(text, m_states[line]);

        QByteArray bytes(utf8.size(), static_cast<char>(TextStyle::Plain));
        for (qsizetype at = 0, unit = -1; at < utf8.size() && unit < m_styles.size(); ++at) {
            const auto byte = static_cast<unsigned char>(utf8[at]);
            unit += byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80 ? 1 : 0;
            if (unit >= 0 && unit < m_styles.size())
                bytes[at] = m_styles[unit];
        }
        return bytes;
    }

private:
    void applyFormat(int offset, int length, const ksh::Format& format) override
    {
        const auto end = std::min<qsizetype>(offset + length, m_styles.size());
        std::fill(m_styles.begin() + std::min<qsizetype>(offset, end), m_styles.begin() + end,
                  static_cast<char>(styleOf(format.textStyle())));
    }

    QByteArray m_styles; ///< One for each UTF-16 unit.
    std::vector<ksh::State> m_states;
};

Highlighter::Highlighter(const QString& definition) : m_engine(std::make_unique<Engine>())
{
    // Ours have a prefix, so that a system's own CUDA definition never takes their place.
    m_engine->setDefinition(
        repository().definitionForName(definition == "Python" ? definition : "Tilescope " + definition));
}

Highlighter::~Highlighter() = default;

QByteArray Highlighter::style(int line, const QByteArray& utf8)
{
    return m_engine->style(line, utf8);
}

} // namespace tilescope
