#include "debugger/gdb/mi.h"

#include <QJsonArray>

namespace tilescope::mi {
namespace {

constexpr int deepestValue = 64;

class Parser {
public:
    explicit Parser(const QByteArray& line) : m_line(line) {}

    Record run()
    {
        Record record;
        record.token = take([](char c) { return c >= '0' && c <= '9'; }).toInt();
        const char mark = m_at < m_line.size() ? m_line[m_at++] : '\0';
        if ((mark == '~' || mark == '@' || mark == '&') && peek() == '"') {
            record.form = mark == '&' ? Record::Form::Log : Record::Form::Console;
            record.text = string();
        } else if (QByteArrayView("^*=+").contains(mark) && !(record.name = name()).isEmpty()
                   && (peek() == ',' || m_at == m_line.size())) {
            record.form = mark == '^' ? Record::Form::Result : Record::Form::Event;
            if (accept(','))
                record.fields = tuple(0);
        } else {
            return {.text = QString::fromUtf8(m_line)};
        }
        return record;
    }

private:
    char peek() const { return m_at < m_line.size() ? m_line[m_at] : '\0'; }
    bool accept(char c) { return peek() == c && ++m_at > 0; }

    template<typename Belongs>
    QByteArray take(Belongs belongs)
    {
        const qsizetype start = m_at;
        while (m_at < m_line.size() && belongs(m_line[m_at]))
            ++m_at;
        return m_line.mid(start, m_at - start);
    }

    QString name()
    {
        return QString::fromLatin1(
            take([](char c) { return std::isalnum(static_cast<uchar>(c)) != 0 || c == '-' || c == '_'; }));
    }

    QString string()
    {
        QByteArray bytes;
        for (++m_at; m_at < m_line.size() && !accept('"');) {
            if (!accept('\\')) {
                bytes += m_line[m_at++];
            } else if (const QByteArray octal =
                           take([digits = 0](char c) mutable { return c >= '0' && c <= '7' && ++digits <= 3; });
                       !octal.isEmpty()) {
                bytes += static_cast<char>(octal.toInt(nullptr, 8));
            } else if (m_at < m_line.size()) {
                const qsizetype known = QByteArrayView("ntre").indexOf(m_line[m_at]);
                bytes += known < 0 ? m_line[m_at] : "\n\t\r\033"[known];
                ++m_at;
            }
        }
        return QString::fromUtf8(bytes);
    }

    QJsonObject tuple(int depth)
    {
        QJsonObject object;
        do {
            const QString key = name();
            accept('=');
            if (const QJsonValue found = value(depth); !key.isEmpty() && !found.isUndefined())
                object.insert(key, found);
        } while (accept(','));
        return object;
    }

    QJsonValue value(int depth)
    {
        if (peek() == '"')
            return string();
        QJsonValue result = QJsonValue::Undefined;
        if (depth < deepestValue && accept('{')) {
            result = tuple(depth + 1);
            accept('}');
        } else if (depth < deepestValue && accept('[')) {
            QJsonArray items;
            do {
                name();
                accept('=');
                if (const QJsonValue item = value(depth + 1); !item.isUndefined())
                    items.append(item);
            } while (accept(','));
            accept(']');
            result = items;
        }
        return result;
    }

    const QByteArray& m_line;
    qsizetype m_at = 0;
};

} // namespace

Record parse(const QByteArray& line)
{
    const QByteArray trimmed = line.endsWith('\n') || line.endsWith('\r') ? line.trimmed() : line;
    return Parser(trimmed).run();
}

QString quoted(const QString& text)
{
    QString escaped = text;
    escaped.replace('\\', R"(\\)").replace('"', R"(\")").replace('\n', R"(\n)").replace('\r', R"(\r)");
    return '"' + escaped + '"';
}

} // namespace tilescope::mi
