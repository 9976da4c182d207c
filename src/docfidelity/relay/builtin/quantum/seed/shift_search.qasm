// Amplitude amplification over the rotas of a small night shift.
// Four qubits say who works. A rota is valid if exactly two people do, and they are not the two trainees.
OPENQASM 3.0;
include "stdgates.inc";

pragma shots 2000

const uint staff = 4;
const uint count_width = 3;
const uint max_rounds = 2;
const int attempts_allowed = 6;
const float[64] leak_bound = 0.035;
const duration ring_down = 850ns;

input angle[24] bias;
input float[64] drift;
output bit[staff] rota;
output uint[8] attempts;

qubit[staff] works;
qubit[count_width] tally;
qubit clash;
qubit verdict;
qubit[2] witness;

let trainees = works[2:3];
let seniors = works[0:1];

// The control computer keeps a histogram and may ask for another run.
extern record(bit[staff], uint[8]) -> bool;
extern estimate_leak(bit[2]) -> float[64];

gate bump c, t0, t1, t2 {
    ctrl(3) @ x c, t0, t1, t2;
    ccx c, t0, t1;
    cx c, t0;
}

gate lean(theta) a {
    ry(pi / 2 + theta) a;
}

gate equals_two t0, t1, t2, veto, flag {
    negctrl @ ctrl @ negctrl(2) @ x t0, t1, t2, veto, flag;
}

gate mirror a, b, c, d {
    negctrl(3) @ rz(-2 * pi) a, b, c, d;
    x d;
    negctrl(3) @ z a, b, c, d;
    x d;
    gphase(pi);
}

gate echo_pair(phi) a, b {
    rz(phi / 2) a;
    cx a, b;
    rz(-(phi + pi) / 4) b;
    cx a, b;
    pow(0.5) @ z b;
}

/* Count the people on the rota into the tally,
   one controlled increment for each. */
def count_in(qubit[staff] people, qubit[count_width] sum) {
    for uint i in [0:staff - 1] {
        bump people[i], sum[0], sum[1], sum[2];
    }
}

def count_out(qubit[staff] people, qubit[count_width] sum) {
    for int i in [staff - 1:-1:0] {
        inv @ bump people[i], sum[0], sum[1], sum[2];
    }
}

def check_witness(qubit[2] pair, float[64] phi) -> bit[2] {
    bit[2] seen;
    reset pair;
    h pair[0];
    cx pair[0], pair[1];
    echo_pair(phi) pair[0], pair[1];
    delay[2 * ring_down] pair;
    inv @ echo_pair(phi) pair[0], pair[1];
    cx pair[0], pair[1];
    h pair[0];
    seen = measure pair;
    return seen;
}

bool accepted = false;
attempts = 0;

while (!accepted && attempts < attempts_allowed) {
    // Start from a slightly biased superposition
    reset works;
    reset tally;
    reset clash;
    reset verdict;
    lean(bias) seniors;
    lean(-bias) trainees;
    x verdict;
    h verdict;

    for uint round in [1:max_rounds] {
        // Mark the valid rotas
        count_in(works, tally);
        ccx works[2], works[3], clash;
        equals_two tally[0], tally[1], tally[2], clash, verdict;
        ccx works[2], works[3], clash;
        count_out(works, tally);
        barrier works, tally;

        // Reflect about the starting state
        inv @ lean(bias) seniors;
        inv @ lean(-bias) trainees;
        mirror works[0], works[1], works[2], works[3];
        lean(bias) seniors;
        lean(-bias) trainees;

        // Undo the phase that idle qubits gather
        for uint k in {0, 1, 3} {
            rz(-drift * (round + 0.5)) works[k];
        }
    }

    box [4us] {
        x works;
        delay[ring_down] works;
        x works;
    }

    rota = measure works;
    bit[count_width] leftovers = measure tally;
    bit[2] health = check_witness(witness, 0.375);
    float[64] leak = estimate_leak(health);
    attempts += 1;

    // A tally that is not back at zero means that the run went wrong.
    if (leftovers != "000") {
        delay[10 * ring_down] tally;
    } else if (leak > leak_bound) {
        reset witness;
        delay[25us] witness;
    } else {
        accepted = record(rota, attempts);
    }
}

// Leave the qubits that were found in 1 in their ground state
for uint i in [0:staff - 1] {
    if (rota[i]) x works[i];
}

bit[2] farewell;
switch (attempts) {
    case 1, 2 {
        h witness[0];
        s witness[0];
    }
    case 3 {
        sx witness[0];
        t witness[1];
    }
    default {
        U(pi / 3, 0, -pi / 6) witness[0];
        cp(tau / 16) witness[0], witness[1];
    }
}

/* Readout calibration for the next job: prepare 01 and 10
   on the witness pair, and keep what comes back. */
array[int[16], 4] confusion = {0, 0, 0, 0};
for uint trial in [0:15] {
    reset witness;
    x witness[trial % 2];
    barrier witness;
    farewell = measure witness;
    confusion[uint[2](farewell)] += 1;
}

// A Ramsey fringe on the verdict qubit tracks the drift
bit[8] fringe;
for uint step in [0:7] {
    reset verdict;
    sx verdict;
    delay[(step + 1) * 120ns] verdict;
    rz(step * pi / 4) verdict;
    sx verdict;
    fringe[step] = measure verdict;
}

// The swap test compares the two witness qubits after equal rotations
bit overlap;
reset witness;
reset clash;
ry(0.6435) witness[0];
ry(0.6435) witness[1];
h clash;
cswap clash, witness[0], witness[1];
h clash;
@bench.tag swap_test
overlap = measure clash;

// Hand the register back in a known state, which the next job checks first
reset works;
reset tally;
reset verdict;
x works[0];
cx works[0], tally[0];
barrier works, tally, verdict;
