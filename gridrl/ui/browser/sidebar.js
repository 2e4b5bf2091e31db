// Each lesson opens with the sidebar folded, and leaving the course puts the sidebar back.
//
// shell.py asks Streamlit for the same. But once a visitor has opened or folded the sidebar,
// Streamlit stores that choice and ignores the app. So the choice is put aside during the course.

const LESSON = "gridrl sidebar folded for";
const OWN_CHOICE = "gridrl sidebar before the course";

function openLesson() {
  foldSidebar(true);
  storeSidebarChoice(null);
}

function leaveCourse() {
  const choice = JSON.parse(sessionStorage.getItem(OWN_CHOICE));
  foldSidebar(choice ? choice.isFolded : sidebarCoversPage());
  storeSidebarChoice(choice);
}

export default component => mounted(component, (root, instance) => {
  return function refresh() {
    const lesson = instance.data.lesson;
    const lastLesson = sessionStorage.getItem(LESSON) ?? "";
    if (lesson === lastLesson) return;
    sessionStorage.setItem(LESSON, lesson);

    if (!lastLesson) sessionStorage.setItem(OWN_CHOICE, JSON.stringify(sidebarChoice()));
    if (lesson) openLesson();
    else leaveCourse();
  };
});
