#pragma once

namespace hcasim::hosting::preload {

// Pinned memory outlives its process until the driver has stopped the card. Ours would go first,
// and a peer would get garbage and errors that no card gives. So a silent process shares it until
// the simulator closes the far end of `lease`. Call this with every signal blocked.
void keep_memory(int lease);

}  // namespace hcasim::hosting::preload
