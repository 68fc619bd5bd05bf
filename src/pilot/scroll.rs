//! Looking through a list page by page, and moving a row clear of what covers it.

use super::Pilot;
use super::miss::Miss;
use super::watch::{Need, Wait};
use crate::base::geometry::{Axis, Direction, Rect};
use crate::base::text::{count, duration};
use crate::base::{Code, Error, Result};
use crate::device::Gesture;
use crate::screen::choose::{NoChoice, Purpose};
use crate::screen::lists::{self, Contents, Movement};
use crate::screen::matching::Scene;
use crate::screen::reach::{self, Obstacle};
use crate::screen::{NodeId, Screen, Target};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// A search has this many times the wait for one target, since it reads many pages.
const TIMEOUTS_PER_SEARCH: u32 = 12;
/// The share of a list that one drag covers. The rest is the overlap, and room for a small fling.
const FIRST_STRIDE: f64 = 0.7;
const SHORTEST_STRIDE: f64 = 0.15;
/// How long the end of a list is given to grow.
const TIME_TO_LOAD_MORE: Duration = Duration::from_secs(1);

pub struct Search<'a> {
    pub target: &'a Target,
    /// Only this way, instead of forward and then back.
    pub direction: Option<Direction>,
    pub inside: Option<&'a Target>,
}

/// A list on one read.
#[derive(Clone)]
struct View {
    screen: Arc<Screen>,
    list: NodeId,
}

impl View {
    fn contents(&self) -> Contents {
        Contents::of(&self.screen, self.list)
    }

    /// The same list on a later read.
    fn find_in(&self, screen: &Screen) -> Option<NodeId> {
        let old = &self.screen[self.list];
        let alike = screen
            .showing()
            .filter(|id| screen[*id].class == old.class && screen[*id].id == old.id && screen[*id].is_list());
        let difference = |id: &NodeId| {
            screen[*id].showing().union(old.showing()).area() - screen[*id].showing().intersect(old.showing()).area()
        };
        alike
            .filter(|id| screen[*id].showing().overlaps(old.showing()))
            .min_by_key(|id| (difference(id), screen[*id].depth.abs_diff(old.depth)))
    }
}

struct Progress {
    view: View,
    stride: f64,
    /// Whether the list turns whole pages, which never overlap.
    snaps: bool,
    drags: usize,
}

impl Search<'_> {
    fn found(&self, scene: Scene) -> Option<NodeId> {
        let matches = scene.matches(self.target);
        let list = self.inside.and_then(|_| self.list(scene).ok());
        let mut matches = matches.into_iter().filter(|node| list.is_none_or(|list| scene.is_within(*node, list)));
        matches.next()
    }

    fn list(&self, scene: Scene) -> Result<NodeId, Miss> {
        let nothing_scrolls = |what: String| Miss::Unmet {
            node: None,
            error: Error::new(Code::NotFound, format!("Could not find {}, and {what}", self.target)),
        };
        let Some(inside) = self.inside else {
            let way = self.direction.map_or(String::new(), |direction| format!(" {}", direction.name()));
            return lists::main_list(&scene, self.direction.map(Direction::axis))
                .ok_or_else(|| nothing_scrolls(format!("nothing on the screen scrolled{way}")));
        };
        match scene.choose(inside, Purpose::Read) {
            Ok(node) => lists::list_at(&scene, node)
                .ok_or_else(|| nothing_scrolls(format!("{inside} was not in anything that scrolls"))),
            Err(NoChoice::Several(_)) => Err(nothing_scrolls(format!("{inside} matched several things"))),
            Err(_) => Err(nothing_scrolls(format!("the list {inside} was not there"))),
        }
    }
}

impl Pilot {
    /// Gives a target for what it found.
    pub async fn scroll_to_find(&mut self, search: &Search<'_>) -> Result<Target> {
        let limit = self.step.timeout.unwrap_or(self.settings.timeout * TIMEOUTS_PER_SEARCH);
        let deadline = Instant::now() + limit;
        let test = |scene: Scene| search.found(scene).map_or_else(|| search.list(scene), Ok).map(Some);
        let mut screen = match self
            .watch_and_heal(&Wait::new(Need::Calm, self.timeout()), Some((search.target, Purpose::Read)), &test)
            .await?
        {
            Ok(seen) => seen.screen,
            Err(missed) => {
                let hints = self.absence_hints(&missed.screen, search.target);
                return Err(self.explain(missed, None).await.hints(hints));
            }
        };
        if search.found(self.scene(&screen)).is_none() && screen.keyboard().is_some() && !self.driver.is_frozen() {
            self.close_keyboard().await?;
            screen = self.until(&Wait::new(Need::Calm, self.timeout()), None, &test).await?.screen;
        }
        if let (None, Ok(list)) = (search.found(self.scene(&screen)), search.list(self.scene(&screen))) {
            let forward = lists::axis(&screen, list).forward();
            let directions = search.direction.map_or(vec![forward, forward.opposite()], |direction| vec![direction]);
            let mut progress = Progress { view: View { screen, list }, stride: FIRST_STRIDE, snaps: false, drags: 0 };
            let in_time = self.page_through(search, &directions, &mut progress, deadline).await?;
            screen = progress.view.screen;
            if search.found(self.scene(&screen)).is_none() {
                return Err(self.not_in_list(search, &screen, progress.drags, (!in_time).then_some(limit)).await);
            }
            self.remark(format!("after {}", count(progress.drags, "swipe")));
        }
        self.bring_clear(search, screen).await
    }

    /// Returns whether it stopped in time, at the target or at the last end.
    async fn page_through(
        &mut self,
        search: &Search<'_>,
        directions: &[Direction],
        progress: &mut Progress,
        deadline: Instant,
    ) -> Result<bool> {
        let is_found = |pilot: &Self, progress: &Progress| search.found(pilot.scene(&progress.view.screen)).is_some();
        for direction in directions.iter().filter(|_| !self.driver.is_frozen()).copied().collect::<Vec<_>>() {
            while !is_found(self, progress) {
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                let before = progress.view.clone();
                let mut movement = Movement::None;
                if !lists::is_at_end(&before.screen, before.list, direction) {
                    movement = self.advance(progress, direction, progress.stride).await?;
                }
                match movement {
                    _ if is_found(self, progress) => {}
                    Movement::None if !self.loads_more(progress, direction, deadline).await? => break,
                    Movement::PastAll if !progress.snaps => {
                        self.go_back_for_overlap(search, progress, &before, direction).await?
                    }
                    // Where a fling eats up the overlap, the next drags are shorter.
                    Movement::By(pixels)
                        if pixels * 10 > before.screen[before.list].showing().length(direction.axis()) * 9 =>
                    {
                        progress.stride = (progress.stride * 0.85).max(SHORTEST_STRIDE);
                    }
                    _ => {}
                }
            }
        }
        Ok(true)
    }

    async fn advance(&mut self, progress: &mut Progress, direction: Direction, stride: f64) -> Result<Movement> {
        let area = reach::open_area(&progress.view.screen, progress.view.list);
        let before = progress.view.contents();
        progress.view = self
            .drag_list(&progress.view, area, direction, (f64::from(area.length(direction.axis())) * stride) as i32)
            .await?;
        progress.drags += 1;
        Ok(progress.view.contents().movement_since(&before, direction.axis()))
    }

    /// After a drag that passed everything, comes back until the old page shows, so that no row goes unseen.
    async fn go_back_for_overlap(
        &mut self,
        search: &Search<'_>,
        progress: &mut Progress,
        before: &View,
        direction: Direction,
    ) -> Result<()> {
        progress.stride = (progress.stride / 2.0).max(SHORTEST_STRIDE);
        for _ in 0..8 {
            // A pager ignores a short drag, or turns back to the very same page.
            let stuck = self.advance(progress, direction.opposite(), progress.stride).await? == Movement::None;
            let overlap = progress.view.contents().movement_since(&before.contents(), direction.axis());
            if stuck || overlap == Movement::None {
                (progress.snaps, progress.stride) = (true, FIRST_STRIDE);
            }
            if progress.snaps
                || overlap != Movement::PastAll
                || search.found(self.scene(&progress.view.screen)).is_some()
            {
                break;
            }
        }
        Ok(())
    }

    /// Waits at the end of a list, for longer while a spinner shows. Returns whether it grew.
    async fn loads_more(&mut self, progress: &mut Progress, direction: Direction, deadline: Instant) -> Result<bool> {
        let view = progress.view.clone();
        let (old, was_at_end) = (view.contents(), lists::is_at_end(&view.screen, view.list, direction));
        let is_loading = view.screen.subtree(view.list).any(|id| view.screen[id].is_spinner());
        let waited = self.memory.reaction.as_ref().map_or(Duration::ZERO, |reaction| reaction.ended.elapsed());
        let patience = match (is_loading, view.screen.settled) {
            (true, _) => self.settings.timeout.min(deadline.saturating_duration_since(Instant::now())),
            (false, true) => return Ok(false),
            (false, false) => TIME_TO_LOAD_MORE.saturating_sub(waited),
        };
        let test = |scene: Scene| {
            let still_loading = |list: NodeId| scene.subtree(list).any(|id| scene[id].is_spinner());
            let grew = |list: &NodeId| {
                !Contents::of(&scene, *list).same_places(&old)
                    || (was_at_end && !lists::is_at_end(&scene, *list, direction))
                    || (is_loading && !still_loading(*list))
            };
            view.find_in(&scene).filter(grew).map(Some).ok_or_else(|| Miss::unmet(None, String::new()))
        };
        let Ok(seen) = self.watch(&Wait::new(Need::Presence, patience), &test).await? else { return Ok(false) };
        progress.view = View { list: seen.node.expect("the test gives a node"), screen: seen.screen };
        Ok(true)
    }

    /// Shows `distance` more of the list in `direction`, and waits until it rests.
    async fn drag_list(&mut self, view: &View, area: Rect, direction: Direction, distance: i32) -> Result<View> {
        let (from, to) = (area.centre().moved(direction, distance / 2), area.centre().moved(direction, -distance / 2));
        self.send(None, async |pilot| pilot.driver.touch(&Gesture::Scroll { from, to }).await).await?;
        // A list follows the finger, so its reaction is over when the finger lifts.
        self.memory.reaction.iter_mut().for_each(|reaction| reaction.seen = true);
        let test = |scene: Scene| {
            let list = view
                .find_in(&scene)
                .ok_or_else(|| Miss::unmet(None, "The list that was being scrolled was gone".to_owned()))?;
            // The list's own box never moves, so one of its rows stands for it.
            let inside: Vec<_> = scene.subtree(list).collect();
            Ok(inside.get(inside.len() / 2).copied())
        };
        let screen = self.until(&Wait::new(Need::Calm, self.settings.timeout), None, &test).await?.screen;
        Ok(View { list: view.find_in(&screen).expect("the test found it"), screen })
    }

    /// Moves a row towards the middle of its list. Returns whether the list moved.
    pub(super) async fn nudge(&mut self, screen: &Arc<Screen>, list: NodeId, node: NodeId) -> Result<bool> {
        let (area, axis): (Rect, Axis) = (reach::open_area(screen, list), lists::axis(screen, list));
        let off_centre = screen[node].showing().centre().along(axis) - area.centre().along(axis);
        let direction = if off_centre > 0 { axis.forward() } else { axis.forward().opposite() };
        if lists::is_at_end(screen, list, direction) {
            return Ok(false);
        }
        let before = View { screen: screen.clone(), list };
        let distance = off_centre.abs().min(area.length(axis) / 5).max(reach::finger(screen) * 4);
        let after = self.drag_list(&before, area, direction, distance).await?;
        Ok(after.contents().movement_since(&before.contents(), axis) != Movement::None)
    }

    /// Leaves the match whole and uncovered, as far as its list allows.
    async fn bring_clear(&mut self, search: &Search<'_>, mut screen: Arc<Screen>) -> Result<Target> {
        if let Some(node) = search.found(self.scene(&screen)).filter(|_| !self.driver.is_frozen()) {
            let obstacle = reach::touch_point(&screen, node).err().filter(|obstacle| *obstacle != Obstacle::Disabled);
            let list = lists::edge_touched(&screen, node)
                .map(|(list, _)| list)
                .or(obstacle.and(lists::scrolling_around(&screen, node)));
            if let Some(list) = list {
                self.nudge(&screen, list, node).await?;
                let test = |scene: Scene| search.found(scene).map(Some).ok_or(NoChoice::Absent.into());
                screen = self
                    .until(
                        &Wait::new(Need::Presence, self.settings.timeout),
                        Some((search.target, Purpose::Read)),
                        &test,
                    )
                    .await?
                    .screen;
            }
        }
        let node = search.found(self.scene(&screen));
        self.witness(&screen, None, node);
        // With `inside`, the same label in another list is not what was found.
        let scene = self.scene(&screen);
        let list = search.inside.and_then(|_| search.list(scene).ok());
        let is_elsewhere = |other: &NodeId| list.is_some_and(|list| !screen.is_within(*other, list));
        let named = node
            .filter(|_| scene.matches(search.target).iter().any(is_elsewhere))
            .and_then(|node| scene.single_out(search.target, node, Purpose::Tap));
        Ok(named.unwrap_or_else(|| search.target.clone()))
    }

    async fn not_in_list(
        &mut self,
        search: &Search<'_>,
        screen: &Arc<Screen>,
        drags: usize,
        time_limit: Option<Duration>,
    ) -> Error {
        self.witness(screen, None, None);
        let (target, swipes) = (search.target, count(drags, "swipe"));
        let error = match (time_limit, search.direction) {
            _ if self.driver.is_frozen() => {
                Error::new(Code::NotFound, format!("Could not find {target}, and a saved screen cannot scroll"))
            }
            (Some(limit), _) => Error::new(
                Code::Timeout,
                format!(
                    "Ran out of time looking for {target}: the list had not ended after {} and {swipes}",
                    duration(limit)
                ),
            )
            .hint("If it is further along, allow more with #{timeout: 300}."),
            (None, Some(direction)) => Error::new(
                Code::NotFound,
                format!("Could not find {target}, after scrolling {} to the end of the list", direction.name()),
            ),
            (None, None) => {
                Error::new(Code::NotFound, format!("Could not find {target}, after scrolling to both ends of the list"))
            }
        };
        let near = self.memory.last_where(|seen| !self.scene(seen).near_misses(target, &Target::to_string).is_empty());
        let hints = self.absence_hints(near.unwrap_or(screen), target);
        error.hints(self.surroundings(screen, None).await).hints(hints)
    }
}
