#pragma once

#include "widgets/style/notices.h"

namespace tilescope {

/// A banner above the editor.
class MessageBar : public Notice {
    Q_OBJECT

public:
    MessageBar() : Notice(Form::Banner) { setObjectName("complaint"); }

    /// With a button that dismisses it, after the `choices`. An empty text clears it.
    void complain(const QString& text, std::vector<Choice> choices = {})
    {
        choices.push_back({tr("Dismiss"), [this] { present({}); }});
        present(text, choices);
    }
};

} // namespace tilescope
