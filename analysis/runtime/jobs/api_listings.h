#pragma once

#include "analysis/runtime/jobs/compiler.h"

namespace tilescope {

/// Asks the installed compilers which names they offer, once for each interpreter, and keeps the answers in the cache.
class ApiListings : public QObject {
    Q_OBJECT

public:
    explicit ApiListings(Compiler& compiler) : m_compiler(compiler) {}
    ~ApiListings() override;

    /// What has arrived so far; null if nothing has.
    std::shared_ptr<const InstalledApi> of(const Interpreter& interpreter) const;
    void ask(const Interpreter& interpreter, const Dialect& dialect);
    /// Drops the answers that failed, and those of a compiler that has changed on disk.
    void forgetOutdated();

signals:
    void arrived();

private:
    struct Question {
        Task reading;
        qint64 ticket = 0;
        QJsonObject manifest;
    };

    void run(const Interpreter& interpreter, const Dialect& dialect, const QByteArray& key);
    void add(const Interpreter& interpreter, const InstalledApi& api);

    Compiler& m_compiler;
    std::map<QByteArray, Question> m_questions; ///< By the cache's key.
    QHash<QString, std::shared_ptr<const InstalledApi>> m_known;
};

} // namespace tilescope
