/* Trains a model at one site, and a second one at another from that model and four rows of its own. */
#include <accgen.h>

#include <stdio.h>

static int print_notes(const accgen_event *event, void *user) {
    (void)user;
    if (*accgen_event_text(event))
        puts(accgen_event_text(event));
    return 0;
}

int main(void) {
    const double old_rows[][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {3, 3}, {4, 3}, {3, 4}, {4, 4}};
    const double old_labels[] = {1, 1, 1, 1, 2, 2, 2, 2};
    const double new_rows[][2] = {{0.2, 0.9}, {1.1, 0.3}, {3.2, 3.9}, {3.8, 3.1}}, new_labels[] = {1, 1, 2, 2};
    const double unseen_rows[][2] = {{0.8, 1.2}, {3.1, 2.9}};
    double answers[2];

    accgen_error error;
    accgen_options *options = NULL;
    accgen_dataset *old_data = NULL, *new_data = NULL, *unseen = NULL;
    accgen_model *old_model = NULL, *new_model = NULL;
    accgen_sources *sources = NULL;

    /* ACCGEN_OK is 0, so the chain stops at the first failure. */
    int failed = accgen_options_new(&options, &error) || accgen_options_set(options, "cost", "10", &error);
    if (!failed)
        accgen_options_listen(options, print_notes, NULL);
    failed = failed || accgen_dataset_dense(old_rows, ACCGEN_FLOAT64, 8, 2, 2, 1, old_labels, &old_data, &error) ||
             accgen_train(old_data, NULL, options, &old_model, &error) || accgen_sources_new(&sources, &error) ||
             accgen_sources_add(sources, old_model, "old site", ACCGEN_UNPROVEN, &error) ||
             accgen_dataset_dense(new_rows, ACCGEN_FLOAT64, 4, 2, 2, 1, new_labels, &new_data, &error) ||
             accgen_train(new_data, sources, options, &new_model, &error) ||
             accgen_dataset_dense(unseen_rows, ACCGEN_FLOAT64, 2, 2, 2, 1, NULL, &unseen, &error) ||
             accgen_predict(new_model, unseen, options, answers, NULL, NULL, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    for (int row = 0; !failed && row < 2; row++)
        printf("(%g, %g) is class %g\n", unseen_rows[row][0], unseen_rows[row][1], answers[row]);

    accgen_sources_free(sources);
    accgen_model_free(old_model);
    accgen_model_free(new_model);
    accgen_dataset_free(old_data);
    accgen_dataset_free(new_data);
    accgen_dataset_free(unseen);
    accgen_options_free(options);
    return failed;
}
