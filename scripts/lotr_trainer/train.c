// Learns the weights by TD(lambda) from practice games. docs/ai-lotr.md has the commands.
#include "outlook.h"
#include "network.h"
#include "evaluation.h"
#include "policy.h"
#include "table.h"
#include "challenges.h"
#include "practice.h"

#define BATCH 32768
#define SCALE 512
#define TABLE_SHAPE(name, rows, run) {#name, F_##name, rows, run},

static const struct {
    const char* name;
    int first, rows, run;
} SHAPES[] = {TABLES(TABLE_SHAPE)};
static struct {
    Features features;
    float target;
} batch[BATCH + WATCHERS * MOST_STATES];
static const char USAGE[] =
    "usage: train SEED GAMES FIRST_RATE LAST_RATE NEW_WEIGHTS [OLD_WEIGHTS]\n"
    "SEED and GAMES are whole numbers, and the rates are above 0.\n";
static const float LAMBDA = 0.8f, SMOOTHING = 8;
static float frequency[4][ROWS];
static int batch_size;

static void add_targets(void) {
    Row lanes;
    for (int w = 0; w < WATCHERS; w++) {
        float target = reward;
        for (int i = watchers[w].count; i--;) {
            batch[batch_size].features = watchers[w].states[i], batch[batch_size++].target = target;
            target = LAMBDA * target + (1 - LAMBDA) * forward(&watchers[w].states[i], &lanes);
        }
    }
}

// Pull each row towards the mean of its neighbours, so that a rare count is valued like those beside it.
static void smooth(float strength) {
    for (int stage = 0; stage < 4; stage++)
        for (size_t t = 0; t < sizeof SHAPES / sizeof *SHAPES; t++)
            for (int i = 0; i < SHAPES[t].rows; i++) {
                Row* row = &weights[stage][SHAPES[t].first + i];
                int place = i % SHAPES[t].run;
                *row *= 1 - strength / 20;
                if (!place || place == SHAPES[t].run - 1) continue;
                Row bend = (row[-1] + row[1] - 2 * row[0]) * strength;
                row[0] += bend, row[-1] -= bend / 2, row[1] -= bend / 2;
            }
}

static void learn(float rate) {
    static float pace[4][ROWS];
    for (int i = 0; i < batch_size; i++)
        for (int j = 0; j < batch[i].features.count; j++)
            frequency[batch[i].features.stage][batch[i].features.rows[j]] += 4.f / batch_size;
    // Rare features take bigger steps.
    for (int stage = 0; stage < 4; stage++)
        for (int r = 0; r < ROWS; r++)
            pace[stage][r] = 1 / sqrtf(0.01f + frequency[stage][r] / 4), frequency[stage][r] *= 0.75f;
    for (; batch_size; batch_size--) {
        int i = below(batch_size);
        const Features* f = &batch[i].features;
        Row lanes, step;
        float error = rate * (batch[i].target - forward(f, &lanes));
        for (int j = 0; j < LANES; j++) step[j] = error * ((lanes[j] > 0) == (j < LANES / 2) ? BEND : -BEND);
        step[0] = error;
        for (int j = 0; j < f->count; j++)
            for (int part = 0; part < 4; part++)
                ((Part*)&weights[f->stage][f->rows[j]])[part] += ((Part*)&step)[part] * pace[f->stage][f->rows[j]];
        batch[i] = batch[batch_size - 1];
    }
    smooth(SMOOTHING * rate);
}

static void report(int games) {
    uint64_t resume = random_state;
    noise = 0, patience = 0.02f, random_state = 0;
    for (int sauron = 15; sauron > 9; sauron -= 3) {
        int wins = 0;
        for (int i = 0; i < games; i++) play_game(4, sauron), wins += victory;
        fprintf(stderr, "  Sauron on %d: %.1f%%", sauron, 100. * wins / games);
    }
    fputc('\n', stderr), random_state = resume;
}

// Print weights.json, whose format weights.py describes.
static void print_weights(void) {
    static const char* NAMES[] = {"MORIA", "HELMS_DEEP", "SHELOBS_LAIR", "MORDOR"};
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    printf("{\n  \"lanes\": %d,\n  \"scale\": %d,\n  \"tables\": {", LANES, SCALE);
    for (int stage = 0; stage < 4; stage++) {
        printf("%s\n    \"%s\": {", stage ? "," : "", NAMES[stage]);
        for (size_t t = 0; t < sizeof SHAPES / sizeof *SHAPES; t++) {
            printf("%s\n      \"%s\": \"", t ? "," : "", SHAPES[t].name);
            for (int i = 0; i < SHAPES[t].rows; putchar(++i < SHAPES[t].rows ? ' ' : '"'))
                for (int j = 0; j < LANES; j++) {
                    int stored = MIN(4095, MAX(0, 2048 + lrintf(SCALE * weights[stage][SHAPES[t].first + i][j])));
                    putchar(DIGITS[stored / 64]), putchar(DIGITS[stored % 64]);
                }
        }
        printf("\n    }");
    }
    puts("\n  }\n}");
}

int main(int argc, char** argv) {
    int seed, games;
    float first_rate, last_rate;
    char extra;
    if (argc < 6 || argc > 7 || sscanf(argv[1], "%d%c", &seed, &extra) != 1 ||
        sscanf(argv[2], "%d%c", &games, &extra) != 1 || games < 0 ||
        sscanf(argv[3], "%f%c", &first_rate, &extra) != 1 || !(first_rate > 0) ||
        sscanf(argv[4], "%f%c", &last_rate, &extra) != 1 || !(last_rate > 0))
        return fputs(USAGE, stderr), 2;
    random_state = seed;
    for (int stage = 0; stage < 4; stage++)
        for (int r = 0; r < ROWS; r++)
            for (int j = 1; j < LANES; j++) weights[stage][r][j] = 0.05f * (uniform() - uniform());
    FILE* file = argc > 6 ? fopen(argv[6], "rb") : NULL;
    if (argc > 6 && !file) return perror(argv[6]), 1;
    if (file && (fread(weights, sizeof weights, 1, file) != 1 || fgetc(file) != EOF))
        return fprintf(stderr, "%s: not the unrounded weights of these features\n", argv[6]), 1;
    for (int game = 1; game <= games; game++) {
        static const char SEATS[] = {2, 3, 3, 4, 4, 4, 4, 5}, SAURON[] = {10, 10, 12, 12, 12, 12, 15, 15};
        noise = 0.06f, patience = below(4) ? 0.02f : 0.4f * uniform() - 0.05f;
        play_game(SEATS[below(8)], argc <= 6 && game < 5000 ? 15 : SAURON[below(8)]);
        add_targets();
        if (batch_size >= BATCH) learn(first_rate * powf(last_rate / first_rate, (float)game / games));
        if (game % 20000 == 0 && game < games) fprintf(stderr, "%d games", game), report(500);
    }
    if (games) report(MIN(games, 2000));
    file = fopen(argv[5], "wb");
    if (!file || fwrite(weights, sizeof weights, 1, file) != 1 || fclose(file)) return perror(argv[5]), 1;
    print_weights();
}
