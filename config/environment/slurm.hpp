#pragma once

namespace rankscope {

// A batch script, and the commands that are typed into a shell from `srun --pty`, inherit the variables of a
// step of which they are no rank.
bool is_rank_of_slurm_step();

}  // namespace rankscope
