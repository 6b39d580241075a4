// Learns the weights by TD(lambda) from practice games. docs/ai-lotr.md has the commands.
#include "outlook.h"
#include "network.h"
#include "evaluation.h"
#include "policy.h"
#include "novices.h"
#include "table.h"
#include "challenges.h"
#include "practice.h"

#define BATCH 8192
#define SCALE 512
#define TABLE_SHAPE(name, rows, run) {#name, F_##name, rows, run},

static const struct {
    const char* name;
    int first, rows, run;
} SHAPES[] = {TABLES(TABLE_SHAPE)};
static struct {
    int size;
    struct {
        Features features;
        float target;
    } examples[BATCH + WATCHERS * MOST_STATES];
    float frequency[ROWS];
} batches[4];
static const char USAGE[] =
    "usage: train bots|people SEED GAMES FIRST_RATE LAST_RATE NEW_WEIGHTS [OLD_WEIGHTS]\n"
    "SEED and GAMES are whole numbers, and the rates are above 0.\n";
static const float LAMBDA = 0.6f, SMOOTHING = 3, AVERAGING = 0.007f;

// These do the learning. The games are played with their running average in `weights`, which has far less noise.
static Row learners[4][ROWS];

static float forward(const Features* f, Row* lanes) {
    *lanes = (Row){0}, add_rows(lanes, learners[f->network % 4], f, 0, f->count);
    return chance(lanes);
}

static void add_targets(void) {
    Row lanes;
    // Beside people, both may watch from the only bot's seat.
    for (int w = watchers[0].seat == watchers[1].seat; w < WATCHERS; w++) {
        float target = reward;
        for (int i = watchers[w].count; i--;) {
            const Features* f = &watchers[w].states[i];
            float stake = watchers[w].stakes[i];
            int stage = f->network % 4, last = batches[stage].size++;
            batches[stage].examples[last].features = *f, batches[stage].examples[last].target = target / stake;
            target = LAMBDA * target + (1 - LAMBDA) * stake * forward(f, &lanes);
        }
    }
}

// Pull each row towards the mean of its neighbours, so that a rare count is valued like those beside it.
static void smooth(Row* rows, float strength) {
    for (size_t t = 0; t < sizeof SHAPES / sizeof *SHAPES; t++)
        for (int i = 0; i < SHAPES[t].rows; i++) {
            Row* row = &rows[SHAPES[t].first + i];
            int place = i % SHAPES[t].run;
            *row *= 1 - strength / 10;
            if (!place || place == SHAPES[t].run - 1) continue;
            Row bend = (row[-1] + row[1] - 2 * row[0]) * strength;
            row[0] += bend, row[-1] -= bend / 2, row[1] -= bend / 2;
        }
}

static void learn(int stage, float rate) {
    static int order[BATCH + WATCHERS * MOST_STATES];
    __auto_type batch = &batches[stage];
    Row *rows = learners[stage], *average = weights[batch->examples[0].features.network];
    float pace[ROWS], each = 0.25f / batch->size;
    for (int i = 0; i < batch->size; i++) {
        const Features* f = &batch->examples[i].features;
        for (int j = 0; j < f->count; j++) batch->frequency[f->rows[j]] += each;
        int other = below(i + 1);
        order[i] = order[other], order[other] = i;
    }
    // Rare features take bigger steps.
    for (int r = 0; r < ROWS; r++) pace[r] = 1 / sqrtf(0.01f + batch->frequency[r]), batch->frequency[r] *= 0.75f;
    for (int i = 0; i < batch->size; i++) {
        const Features* f = &batch->examples[order[i]].features;
        for (size_t byte = 0; byte < sizeof *batch->examples; byte += 64)
            __builtin_prefetch((char*)&batch->examples[order[(i + 1) % batch->size]] + byte);
        Row lanes, step;
        float error = rate * (batch->examples[order[i]].target - forward(f, &lanes));
        for (int j = 0; j < LANES; j++) step[j] = error * ((lanes[j] > 0) == (j < LANES / 2) ? BEND : -BEND);
        step[0] = error;
        const Part *parts = (Part*)&step, a = parts[0], b = parts[1], c = parts[2], d = parts[3];
        for (int j = 0, count = f->count; j < count; j++) {
            Part* row = (Part*)&rows[f->rows[j]];
            float scale = pace[f->rows[j]];
            row[0] += a * scale, row[1] += b * scale, row[2] += c * scale, row[3] += d * scale;
        }
    }
    batch->size = 0, weights_version++, smooth(rows, SMOOTHING * rate);
    for (int r = 0; r < ROWS; r++) average[r] += (rows[r] - average[r]) * AVERAGING;
}

// Play a game at a table drawn at random. Hard tables come up most, since easy ones are won anyway.
static void practise(int with_people, int warming_up) {
    static const char SEATS[2][8] = {{2, 2, 3, 4, 4, 5, 5, 5}, {2, 2, 2, 2, 3, 3, 4, 5}};
    static const char SAURON[2][8] = {{10, 10, 10, 10, 12, 12, 12, 15}, {10, 12, 12, 12, 12, 12, 15, 15}};
    int seats = SEATS[with_people][below(8)], people = 0;
    if (with_people) people = below(3) ? 1u << below(seats) : 1 + below((1 << seats) - 2);
    noise = 0.06f, patience = below(4) ? 0.02f : 0.4f * uniform() - 0.05f;
    play_game(seats, warming_up ? 15 : SAURON[with_people][below(8)], people);
}

static void report(int with_people, int games) {
    static const char TABLES_SHOWN[3][2] = {{2, 12}, {4, 12}, {5, 10}};
    uint64_t resume = random_state;
    noise = 0, patience = 0.02f, random_state = 0;
    for (int t = 0; t < 3; t++) {
        int seats = TABLES_SHOWN[t][0], sauron = TABLES_SHOWN[t][1], wins = 0, costly = 0;
        for (int i = 0; i < games; i++) {
            play_game(seats, sauron, with_people << i % seats);
            wins += victory, costly += victory && at_stake(&table) < 1;
        }
        fprintf(stderr, "  %d on %d: %.1f%% (%.0f%% with a hobbit out)", seats, sauron, 100. * wins / games,
                100. * costly / MAX(wins, 1));
    }
    fputc('\n', stderr), random_state = resume;
}

// Print weights.json, whose format weights.py describes.
static void print_weights(void) {
    static const char* NAMES[] = {"MORIA", "HELMS_DEEP", "SHELOBS_LAIR", "MORDOR"};
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    printf("{\n  \"lanes\": %d,\n  \"scale\": %d,\n  \"tables\": {", LANES, SCALE);
    for (int network = 0; network < NETWORKS; network++) {
        printf("%s\n    \"%s%s\": {", network ? "," : "", NAMES[network % 4], network < 4 ? "" : "_WITH_PEOPLE");
        for (size_t t = 0; t < sizeof SHAPES / sizeof *SHAPES; t++) {
            printf("%s\n      \"%s\": \"", t ? "," : "", SHAPES[t].name);
            for (int i = 0; i < SHAPES[t].rows; putchar(++i < SHAPES[t].rows ? ' ' : '"'))
                for (int j = 0; j < LANES; j++) {
                    int stored = MIN(4095, MAX(0, 2048 + lrintf(SCALE * weights[network][SHAPES[t].first + i][j])));
                    putchar(DIGITS[stored / 64]), putchar(DIGITS[stored % 64]);
                }
        }
        printf("\n    }");
    }
    puts("\n  }\n}");
}

int main(int argc, char** argv) {
    int seed, games, with_people = argc > 1 && !strcmp(argv[1], "people");
    float first_rate, last_rate;
    char extra;
    if (argc < 7 || argc > 8 || (!with_people && strcmp(argv[1], "bots")) ||
        sscanf(argv[2], "%d%c", &seed, &extra) != 1 || sscanf(argv[3], "%d%c", &games, &extra) != 1 || games < 0 ||
        sscanf(argv[4], "%f%c", &first_rate, &extra) != 1 || !(first_rate > 0) ||
        sscanf(argv[5], "%f%c", &last_rate, &extra) != 1 || !(last_rate > 0))
        return fputs(USAGE, stderr), 2;
    random_state = seed;
    for (int stage = 0; stage < 4; stage++)
        for (int r = 0; r < ROWS; r++)
            for (int j = 1; j < LANES; j++) weights[stage][r][j] = 0.04f * (uniform() - uniform());
    FILE* file = argc > 7 ? fopen(argv[7], "rb") : NULL;
    if (argc > 7 && !file) return perror(argv[7]), 1;
    if (file && (fread(weights, sizeof weights, 1, file) != 1 || fgetc(file) != EOF))
        return fprintf(stderr, "%s: not the unrounded weights of these features\n", argv[7]), 1;
    // The networks for tables with people start from what the others have learnt.
    if (with_people && !weights[4][F_PHASE + 5][1]) memcpy(weights[4], weights[0], sizeof weights / 2);
    memcpy(learners, weights[4 * with_people], sizeof learners);
    for (int game = 1; game <= games; game++) {
        practise(with_people, !file && game < 5000), add_targets();
        for (int stage = 0; stage < 4; stage++)
            if (batches[stage].size >= BATCH) learn(stage, first_rate * powf(last_rate / first_rate, (float)game / games));
        if (game % 100000 == 0 && game < games) fprintf(stderr, "%d games", game), report(with_people, 1000);
    }
    if (games) report(with_people, MIN(games / 10, 3000));
    file = fopen(argv[6], "wb");
    if (!file || fwrite(weights, sizeof weights, 1, file) != 1 || fclose(file)) return perror(argv[6]), 1;
    print_weights();
}
