#pragma once

#include "analysis/dialects/tilelang/rebinding.h"

namespace tilescope::tilelang {

/// Writes down each launch as a Program while the Tracer follows the text. Whatever it does not understand is taken
/// to write to all the buffers that it mentions, so that checks miss a mistake sooner than invent one.
/// recorder.cpp follows statements, and recorder_calls.cpp the language's functions.
class Recorder : public Observer {
public:
    /// Sites are indices into `places`, which it adds to.
    Recorder(Evaluator& evaluator, std::vector<Range>& places) : m_evaluator(evaluator), m_places(places) {}

    void declared(const Tensor& tensor, Node name) { m_declarations.insert(&tensor, siteOf(name)); }
    void launching(Node call, const Launch& launch) { m_nextLaunch = {call, launch}; }
    void assigned(Node name, const Value* previous, const Value& value);
    /// For every call whose value the Tracer could not fold. Returns that value if it is one of the device's.
    std::optional<Value> called(const Call& call);
    std::optional<Value> calledMethod(const Value& receiver, const QString& name);

    std::vector<Program> programs;
    Rebindings rebindings;

private:
    using Access = Program::Access;
    using Control = Program::Control;

    /// What one Python statement has touched so far.
    struct Statement {
        Node node;
        size_t firstOperation = 0;
        struct Pending {
            Range range;
            int region = 0;
            Access access;
        };
        std::vector<Pending> accesses{};
        std::vector<std::pair<Range, const Tensor*>> mentions{};
        NameSet names{};
        QStringList calls{};
        bool stores = false;
        bool storesAnywhere = false;
    };

    struct Axis {
        Value start;
        Value extent;
        Value step = qint64{1};
    };
    struct NextLoop {
        Node call;
        Control form;
        std::vector<Axis> axes{};
    };

    void beginning(Node statement) override;
    void completed(Node statement) override;
    void used(Node name, const Value& value) override;
    std::optional<Value> indexed(Node node, const Value& object, const std::vector<Subscript>& indices,
                                 bool isStore) override;
    void guarded(Node part, const Value& condition, bool truth) override;
    bool isRunTimeLoop(Node loop) const override;
    Value entering(Node header, const Value& condition, bool truth) override;
    void leaving() override;

    Value enterLaunch();
    Value enterLoop(Node loop);
    void enter(Control control);
    void flush();
    void mention(Range range, const Value& value, int depth);
    Program::Operation& add(const QString& name, Node node);
    int siteOf(Node node);
    int bufferFor(const Tensor& tensor);
    Program& program() { return programs.back(); }
    bool isRecording() const { return m_launchDepth > 0 && !m_statements.empty(); }
    Rebindings::Place place();

    // recorder_calls.cpp
    bool noteLoop(const QString& name, const Call& call);
    bool noteTileOperation(const QString& name, const Call& call);
    void noteCopy(const QString& name, const Call& call);
    void noteOpaque(const QString& name, const Call& call);
    Value pureValue(const QString& name, const Call& call);
    /// The region that a value names, which then no longer counts as a load of the statement.
    std::optional<Access> takeRegion(const Value& value);
    void addTiles(const QString& name, const Call& call, const std::vector<std::optional<Access>>& tiles,
                  const QStringList& arguments);

    Evaluator& m_evaluator;
    std::vector<Range>& m_places;
    QHash<const Tensor*, int> m_declarations;
    QHash<const Tensor*, int> m_buffers;
    std::vector<Access> m_regions; ///< An unknown value's `handle` is 1 more than an index into these.
    std::vector<Statement> m_statements;
    std::vector<int> m_outerControls; ///< For each `entering` that has not been left.
    QHash<int, int> m_branches;       ///< By the offset of an `if`, its latest taken side.
    std::pair<Node, Launch> m_nextLaunch;
    NextLoop m_nextLoop;
    int m_control = Program::top;
    size_t m_launchDepth = 0; ///< The size of `m_outerControls` just inside the launch; 0 outside one.
};

/// The text of a value's formula, or `?`.
QString formulaText(const Value& value);
Value runTimeValue(const QString& text, const QString& formula);

} // namespace tilescope::tilelang
