//! The look for markers of secrets, which no command asks for.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::{COPY_TIME, Recorder};
use crate::secrets::marker;
use crate::undo::WhileRunning;
use crate::undo::look::{Deadlines, Tree};
use crate::undo::store::markers::MarkedFile;

impl Recorder {
    /// The files of the project at `root` that have gained a marker since this was last asked.
    pub fn marked_files(&mut self, root: &Path, running: WhileRunning) -> Result<Vec<MarkedFile>> {
        let is_at_risk = marker::was_shown_lately();
        self.with_store(|recorder, store| {
            if is_at_risk && !recorder.trees.contains_key(root) {
                recorder.wait_for_copy(store, root, Instant::now())?;
            }
            store.with_project(root, |project| {
                if is_at_risk && (running == WhileRunning::Look || !store.has_running(project)?) {
                    recorder.caught_up.remove(root);
                    let deadlines = Deadlines::after(COPY_TIME, COPY_TIME);
                    recorder.tree(root).record_edits(store, project, deadlines)?;
                }
                let mark = recorder.trees.get(root).and_then(Tree::idle_generation);
                recorder.searched = mark.map(|mark| (root.into(), mark));
                store.take_marked_files(project)
            })
        })
    }

    /// Goes on with the first copy of the project at `root`, for as long as a command would wait.
    pub fn finish_copy(&mut self, root: &Path) -> Result<()> {
        self.with_store(|recorder, store| recorder.wait_for_copy(store, root, Instant::now()))
    }

    /// Whether a watcher vouches that [`Self::marked_files`] would find nothing new.
    pub fn has_searched_markers(&self, root: &Path) -> bool {
        let present = self.trees.get(root).and_then(Tree::idle_generation);
        self.searched.as_ref().is_some_and(|(last, mark)| last == root && present == Some(*mark))
    }
}
