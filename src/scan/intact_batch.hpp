#pragma once

#include "scan/record.hpp"

namespace arc::detail {

/// The quick way with the usual batch: full data frames of one chunk, none of them damaged. It
/// opens them, and checks their CRCs in the pass that decrypts. For any other batch it returns
/// false, with the records as they were. With `hands_over`, opened frames give up their bytes.
bool open_if_intact(Batch& batch, const Parameters& parameters, const FileKey& key,
                    FrameOpener& opener, bool hands_over);

}  // namespace arc::detail
